#include "views/diagram/layout.h"

#include <glib.h>

#include "core/wiring/solver.h"
#include "views/diagram/column_choice.h"

/* The voltages if every part were the same resistor. They fall from the battery to the ground,
 * whichever way round the profile names a part's nets. */
static void solve_as_resistors(const struct circuit *circuit, double volts[CIRCUIT_NETS_MAX])
{
    struct branch branches[CIRCUIT_PARTS_MAX];
    struct network network = {branches, 0};
    g_autofree double *matrix = g_new(double, (size_t)circuit->net_count * circuit->net_count);

    for (size_t i = 0; i < circuit->part_count; i++) {
        const struct part *part = &circuit->parts[i];

        network.branches[network.count++] =
            (struct branch){.from = part->from, .to = part->to, .ohms = 1};
    }
    solve_volts(&network, circuit->net_count, USUAL_BATTERY_VOLTS, matrix, volts);
}

/* Whether the profile feeds the net, and only from nets that have their level. */
static bool is_fed(const struct circuit *circuit, const bool *levelled, size_t net)
{
    bool fed = false;

    for (size_t i = 0; i < circuit->part_count; i++) {
        const struct part *part = &circuit->parts[i];

        if (part->to == net && part->from != NET_GROUND) {
            if (!levelled[part->from]) {
                return false;
            }
            fed = true;
        }
    }
    return fed;
}

/* A profile names a part's supply side first, which tells how the current is meant to flow. Where
 * that leads nowhere, or in a circle, the voltage decides. The ground comes last. */
static uint8_t next_net(const struct circuit *circuit, const bool *levelled, const double *volts)
{
    static const double rounding_volts = 1e-6;
    uint8_t highest = NET_GROUND;

    for (uint8_t net = 0; net < circuit->net_count; net++) {
        if (levelled[net] || net == NET_GROUND) {
            continue;
        }
        if (is_fed(circuit, levelled, net)) {
            return net;
        }
        if (highest == NET_GROUND || volts[net] > volts[highest] + rounding_volts) {
            highest = net;
        }
    }
    return highest;
}

/* Each net goes just below the lowest of those that feed it. */
static void choose_levels(struct layout *layout, const struct circuit *circuit)
{
    bool levelled[CIRCUIT_NETS_MAX] = {[NET_BATTERY] = true};
    double volts[CIRCUIT_NETS_MAX];

    solve_as_resistors(circuit, volts);
    while (!levelled[NET_GROUND]) {
        uint8_t net = next_net(circuit, levelled, volts);

        layout->levels[net] = net == NET_GROUND ? layout->row_count : 1;
        for (size_t i = 0; i < circuit->part_count; i++) {
            const struct part *part = &circuit->parts[i];
            uint8_t other = part->from == net ? part->to : part->from;

            if ((part->from == net || part->to == net) && levelled[other]) {
                layout->places[i] = (struct place){other, net, .row = layout->levels[other]};
                layout->levels[net] = (uint8_t)MAX(layout->levels[net], layout->levels[other] + 1);
            }
        }
        layout->row_count = (uint8_t)MAX(layout->row_count, layout->levels[net]);
        levelled[net] = true;
    }
}

struct layout lay_out(const struct circuit *circuit)
{
    struct layout layout = {0};

    choose_levels(&layout, circuit);
    for (size_t i = 0; i < circuit->part_count; i++) {
        if (circuit->parts[i].kind == PART_GROUND) {
            layout.places[i].row = (uint8_t)(layout.row_count - 1);
        }
    }
    choose_columns(&layout, circuit);
    return layout;
}
