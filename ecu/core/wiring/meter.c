#include "core/wiring/meter.h"

#include <math.h>

#include "core/wiring/solver.h"

/* The beeper sounds through a coil, but not through a pull-up resistor. */
#define CONTINUITY_MAX_OHMS 200

/* Far above the solver's leak, and below what the highest resistance passes. */
#define TRICKLE_AMPS 1e-6
#define SHUNT_OHMS 1e-3

bool meter_continuity(const struct circuit_state *state, uint8_t from_net, uint8_t to_net)
{
    struct network network = network_build(state);
    uint8_t fuse;

    return network_find_path(&network, from_net, to_net, CONTINUITY_MAX_OHMS, &fuse);
}

bool meter_continuity_across(const struct circuit_state *state, uint8_t part)
{
    return part_conducts(state, part);
}

static bool carries(const struct branch *branch, const double *volts)
{
    return fabs(volts[branch->from] - volts[branch->to]) > TRICKLE_AMPS * branch->ohms;
}

/* Closed parts drop no voltage, so the circuit is solved again with a shunt for each. Loads that
 * they bypass are left out, or the shunts would give them a current. */
part_set circuit_carrying(const struct circuit_state *state)
{
    struct network network = network_build(state);
    double volts[CIRCUIT_NETS_MAX];
    size_t kept = 0;
    part_set carrying = 0;

    for (size_t i = 0; i < network.count; i++) {
        struct branch branch = network.branches[i];

        if (branch.ohms == 0 || carries(&branch, state->pulse_volts)) {
            branch.ohms += SHUNT_OHMS;
            network.branches[kept++] = branch;
        }
    }
    network.count = kept;
    solve_volts(&network, state->circuit->net_count, battery_volts_of(state), state->matrix, volts);
    for (size_t i = 0; i < network.count; i++) {
        if (network.branches[i].part < FIRST_JUMPER && carries(&network.branches[i], volts)) {
            carrying |= part_bit(network.branches[i].part);
        }
    }
    return carrying;
}
