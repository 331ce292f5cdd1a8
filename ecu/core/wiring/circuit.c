#include "core/wiring/circuit.h"

#include <math.h>
#include <string.h>

#include "core/can/arena.h"
#include "core/wiring/solver.h"

enum {
    PULL_IN_PERCENT = 60,
    /* A relay that cuts its own feed would buzz for ever. */
    PASSES_MAX = 16,
};

static void lay_out(struct circuit_state *state, const struct circuit *circuit, struct arena *arena)
{
    size_t net_count = circuit->net_count;

    ARENA_TAKE(arena, state->volts, net_count);
    ARENA_TAKE(arena, state->pulse_volts, net_count);
    ARENA_TAKE(arena, state->gap_volts, net_count);
    ARENA_TAKE(arena, state->branches, network_branches_max(circuit));
    ARENA_TAKE(arena, state->matrix, net_count * net_count);
}

size_t circuit_storage_bytes(const struct circuit *circuit)
{
    struct circuit_state state;
    struct arena arena = {0};

    lay_out(&state, circuit, &arena);
    return arena.used_bytes;
}

void circuit_start(struct circuit_state *state, const struct circuit *circuit, void *storage)
{
    *state = (struct circuit_state){.circuit = circuit, .calibration = circuit->calibration};
    memset(storage, 0, circuit_storage_bytes(circuit));
    lay_out(state, circuit, &(struct arena){.storage = storage});
    for (size_t i = 0; i < circuit->part_count; i++) {
        state->watched_flags |= circuit->parts[i].when.all_of | circuit->parts[i].when.none_of;
    }
}

void circuit_calibrate(struct circuit_state *state, const double *calibration)
{
    state->calibration = calibration;
    state->settled = false;
}

void circuit_set_fault(struct circuit_state *state, uint8_t part, enum fault_kind kind)
{
    enum fault_kind old = state->faults[part];

    /* Whoever fixes a short fits new fuses. Another short will blow its own again. */
    if (old != kind && old != FAULT_NONE && old != FAULT_OPEN && old != FAULT_SKEW) {
        state->blown = 0;
    }
    state->blown &= ~part_bit(part);
    state->faults[part] = (uint8_t)kind;
    state->settled = false;
}

void circuit_set_unplugged(struct circuit_state *state, uint8_t part, bool unplugged)
{
    state->unplugged &= ~part_bit(part);
    state->unplugged |= unplugged ? part_bit(part) : 0;
    state->settled = false;
}

void circuit_set_duty(struct circuit_state *state, uint8_t duty_percent)
{
    state->settled &= duty_percent == state->duty_percent;
    state->duty_percent = duty_percent;
}

void circuit_set_drivers_dead(struct circuit_state *state, bool dead)
{
    state->drivers_dead = dead;
    state->settled = false;
}

bool circuit_set_jumper(struct circuit_state *state, uint8_t from_net, uint8_t to_net, bool fitted)
{
    uint8_t kept = 0;

    for (size_t i = 0; i < state->jumper_count; i++) {
        struct jumper other = state->jumpers[i];

        if ((other.from != from_net || other.to != to_net) &&
            (other.from != to_net || other.to != from_net)) {
            state->jumpers[kept++] = other;
        }
    }
    if (kept == JUMPERS_MAX) {
        return !fitted;
    }
    state->jumpers[kept] = (struct jumper){from_net, to_net, false};
    state->jumper_count = kept + fitted;
    state->settled = false;
    return true;
}

/* This ends, because a profile must put a fuse in every feed from the battery. */
static void blow_shorted_fuses(struct circuit_state *state)
{
    struct network network = network_build(state);
    uint8_t fuse;

    while (network_find_path(&network, NET_GROUND, NET_BATTERY, 0, &fuse)) {
        if (fuse >= FIRST_JUMPER) {
            state->jumpers[fuse - FIRST_JUMPER].blown = true;
        } else {
            state->blown |= part_bit(fuse);
        }
        network = network_build(state);
    }
}

/* Leaves what conducts between two PWM pulses. Returns whether that is less. */
static bool end_pulse(struct network *network, const struct circuit_state *state)
{
    size_t pulse_count = network->count;

    network->count = 0;
    for (size_t i = 0; i < pulse_count; i++) {
        struct branch branch = network->branches[i];

        if (branch.ohms == 0 || !state->circuit->parts[branch.part].pwm ||
            state->faults[branch.part] == FAULT_CLOSED) {
            network->branches[network->count++] = branch;
        }
    }
    return network->count < pulse_count;
}

static void solve_both_phases(struct circuit_state *state)
{
    size_t net_count = state->circuit->net_count;
    struct network network = network_build(state);

    solve_volts(&network, net_count, battery_volts_of(state), state->matrix, state->pulse_volts);
    if (end_pulse(&network, state)) {
        solve_volts(&network, net_count, battery_volts_of(state), state->matrix, state->gap_volts);
    } else {
        memcpy(state->gap_volts, state->pulse_volts, net_count * sizeof *state->gap_volts);
    }
    for (size_t net = 0; net < net_count; net++) {
        double swing_volts = state->pulse_volts[net] - state->gap_volts[net];

        state->volts[net] = state->gap_volts[net] + swing_volts * state->duty_percent / 100;
    }
}

/* A motor turns as fast as the fastest of its windings drives it. */
static void add_windings(struct circuit_state *state)
{
    for (size_t i = 0; i < state->circuit->part_count; i++) {
        const struct part *part = &state->circuit->parts[i];

        if (part->speed_index != 0) {
            double speed_percent = state->percent[i] * state->calibration[part->speed_index] / 100;

            state->percent[part->whole] =
                (uint8_t)fmax(state->percent[part->whole], round(speed_percent));
        }
    }
}

/* Returns the coils that now have voltage enough. */
static part_set measure_loads(struct circuit_state *state)
{
    struct network network = network_build(state);
    part_set energised = 0;

    memset(state->percent, 0, sizeof state->percent);
    for (size_t i = 0; i < network.count; i++) {
        const struct branch *branch = &network.branches[i];

        if (branch->ohms == 0) {
            continue;
        }
        double across_volts = fabs(state->volts[branch->from] - state->volts[branch->to]);

        state->percent[branch->part] = (uint8_t)round(100 * across_volts / battery_volts_of(state));
        if (state->circuit->parts[branch->part].kind == PART_COIL &&
            state->percent[branch->part] >= PULL_IN_PERCENT) {
            energised |= part_bit(branch->part);
        }
    }
    add_windings(state);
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
        blow_shorted_fuses(state);
        solve_both_phases(state);
        part_set energised = measure_loads(state);

        if (energised == state->energised) {
            break;
        }
        state->energised = energised;
    }
}
