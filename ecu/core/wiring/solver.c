#include "core/wiring/solver.h"

#include <string.h>

/* From every junction to ground, so that a floating one has a voltage too. */
#define LEAK_SIEMENS 1e-10

/* Nets that closed parts join are one junction. Ground's is 0 and the battery's 1, like the nets.
 */
struct equations {
    uint8_t joined_to[CIRCUIT_NETS_MAX]; /* a lower net of the same junction, else the net itself */
    uint8_t junction_of[CIRCUIT_NETS_MAX];
    size_t count;
    double *siemens; /* `count` rows of `count` */
};

enum {
    FIRST_UNKNOWN = NET_BATTERY + 1,
};

static double *row_of(const struct equations *equations, size_t junction)
{
    return &equations->siemens[junction * equations->count];
}

static uint8_t lowest_joined_to(const struct equations *equations, uint8_t net)
{
    while (equations->joined_to[net] != net) {
        net = equations->joined_to[net];
    }
    return net;
}

static void join_nets(struct equations *equations, const struct network *network, size_t net_count)
{
    for (size_t net = 0; net < net_count; net++) {
        equations->joined_to[net] = (uint8_t)net;
    }
    for (size_t i = 0; i < network->count; i++) {
        const struct branch *branch = &network->branches[i];

        if (branch->ohms == 0) {
            uint8_t a = lowest_joined_to(equations, branch->from);
            uint8_t b = lowest_joined_to(equations, branch->to);

            equations->joined_to[a < b ? b : a] = a < b ? a : b;
        }
    }
}

static void set_up(struct equations *equations, const struct network *network, size_t net_count)
{
    join_nets(equations, network, net_count);
    equations->count = 0;
    for (size_t net = 0; net < net_count; net++) {
        size_t lower = equations->joined_to[net];

        equations->junction_of[net] =
            lower == net ? (uint8_t)equations->count++ : equations->junction_of[lower];
    }
    memset(equations->siemens, 0, equations->count * equations->count * sizeof(double));
    for (size_t row = 0; row < equations->count; row++) {
        row_of(equations, row)[row] = LEAK_SIEMENS;
    }
    for (size_t i = 0; i < network->count; i++) {
        const struct branch *branch = &network->branches[i];
        size_t a = equations->junction_of[branch->from];
        size_t b = equations->junction_of[branch->to];

        if (a != b) {
            double siemens = 1.0 / branch->ohms;

            row_of(equations, a)[a] += siemens;
            row_of(equations, b)[b] += siemens;
            row_of(equations, a)[b] -= siemens;
            row_of(equations, b)[a] -= siemens;
        }
    }
}

/* Gauss-Jordan. The leak makes the matrix diagonally dominant, so it needs no pivoting. */
static void eliminate(struct equations *equations)
{
    for (size_t pivot = FIRST_UNKNOWN; pivot < equations->count; pivot++) {
        for (size_t row = FIRST_UNKNOWN; row < equations->count; row++) {
            double ratio = row_of(equations, row)[pivot] / row_of(equations, pivot)[pivot];

            for (size_t column = 0; column < equations->count && row != pivot; column++) {
                row_of(equations, row)[column] -= ratio * row_of(equations, pivot)[column];
            }
        }
    }
}

void solve_volts(const struct network *network, size_t net_count, double battery_volts,
                 double *matrix, double *volts)
{
    struct equations equations;

    equations.siemens = matrix;
    set_up(&equations, network, net_count);
    eliminate(&equations);
    for (size_t net = 0; net < net_count; net++) {
        size_t junction = equations.junction_of[net];
        const double *row = row_of(&equations, junction);

        if (junction < FIRST_UNKNOWN) {
            volts[net] = junction == NET_BATTERY ? battery_volts : 0;
        } else {
            /* From zero, so that a dead net never reads "-0". */
            volts[net] = (0 - row[NET_BATTERY]) * battery_volts / row[junction];
        }
    }
}
