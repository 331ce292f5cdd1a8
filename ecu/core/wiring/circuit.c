#include "core/wiring/circuit.h"

#include <math.h>
#include <string.h>

#include "core/wiring/solver.h"

enum {
    PULL_IN_PERCENT = 60,
    /* A relay that cuts its own feed would buzz for ever. */
    PASSES_MAX = 16,
};

void circuit_start(struct circuit_state *state, const struct circuit *circuit)
{
    *state = (struct circuit_state){.circuit = circuit};
    for (size_t i = 0; i < circuit->part_count; i++) {
        state->watched_flags |= circuit->parts[i].when.all_of | circuit->parts[i].when.none_of;
    }
}

void circuit_set_fault(struct circuit_state *state, uint8_t part, enum fault_kind kind)
{
    enum fault_kind old = state->faults[part];

    /* Whoever fixes a short fits new fuses. Another short will blow its own again. */
    if (old != kind && old != FAULT_NONE && old != FAULT_OPEN && old != FAULT_SKEW) {
        state->blown = 0;
    }
    state->blown &= ~part_bit(part);
    state->faults[part] = kind;
    state->settled = false;
}

void circuit_set_unplugged(struct circuit_state *state, uint8_t part, bool unplugged)
{
    state->unplugged &= ~part_bit(part);
    state->unplugged |= unplugged ? part_bit(part) : 0;
    state->settled = false;
}

/* This ends, because a profile must put a fuse in every feed from the battery. */
static void blow_shorted_fuses(struct circuit_state *state, struct network *network)
{
    uint8_t fuse;

    network_build(network, state);
    while (network_find_path(network, NET_GROUND, NET_BATTERY, 0, &fuse)) {
        state->blown |= part_bit(fuse);
        network_build(network, state);
    }
}

/* Returns the coils that now have voltage enough. */
static part_set solve(struct circuit_state *state)
{
    struct network network;
    part_set energised = 0;

    blow_shorted_fuses(state, &network);
    solve_volts(&network, state->circuit->net_count, state->volts);
    memset(state->percent, 0, sizeof state->percent);
    for (size_t i = 0; i < network.count; i++) {
        const struct branch *branch = &network.branches[i];

        if (branch->ohms == 0) {
            continue;
        }
        double across_volts = fabs(state->volts[branch->from] - state->volts[branch->to]);

        state->percent[branch->part] = (uint8_t)round(100 * across_volts / BATTERY_VOLTS);
        if (state->circuit->parts[branch->part].kind == PART_COIL &&
            state->percent[branch->part] >= PULL_IN_PERCENT) {
            energised |= part_bit(branch->part);
        }
    }
    return energised;
}

void circuit_settle(struct circuit_state *state, flag_set flags)
{
    flags &= state->watched_flags;
    if (state->settled && flags == state->flags) {
        return;
    }
    state->flags = flags;
    state->settled = true;
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        part_set energised = solve(state);

        if (energised == state->energised) {
            break;
        }
        state->energised = energised;
    }
}
