#include "core/wiring/network.h"

/* Only their ratios matter: a coil takes nearly all the voltage from a driver, and next to none
 * through a resistor. */
static const double usual_ohms[PART_KIND_COUNT] = {
    [PART_DRIVER] = 1,
    [PART_MOTOR] = 1,
    [PART_COIL] = 80,
    [PART_RESISTOR] = 10000,
};

/* A PWM driver carries a motor's current, and takes none of its voltage. */
#define PWM_DRIVER_OHMS 1e-5

static double ohms_of(const struct circuit_state *state, const struct part *part)
{
    if (part->pwm) {
        return PWM_DRIVER_OHMS;
    }
    return part->ohms_index != 0 ? state->calibration[part->ohms_index] : usual_ohms[part->kind];
}

/* A weld holds the whole armature where that contact is closed. */
static bool armature_is_pulled(const struct circuit_state *state, uint8_t coil)
{
    for (size_t i = 0; i < state->circuit->part_count; i++) {
        const struct part *part = &state->circuit->parts[i];

        if (is_contact(part) && part->whole == coil && state->faults[i] == FAULT_CLOSED) {
            return part->kind == PART_CONTACT_NO;
        }
    }
    return (state->energised & part_bit(coil)) != 0;
}

bool part_is_worked(const struct circuit_state *state, uint8_t part)
{
    const struct part *wired = &state->circuit->parts[part];

    return condition_holds(wired->when, state->flags) &&
           !(wired->kind == PART_DRIVER && state->drivers_dead);
}

bool part_conducts(const struct circuit_state *state, uint8_t part)
{
    const struct part *wired = &state->circuit->parts[part];

    if (state->faults[part] == FAULT_OPEN) {
        return false;
    }
    switch (wired->kind) {
    case PART_FUSE:
        return (state->blown & part_bit(part)) == 0;
    case PART_SWITCH:
    case PART_DRIVER:
        return state->faults[part] == FAULT_CLOSED || part_is_worked(state, part);
    case PART_CONTACT_NO:
        return armature_is_pulled(state, wired->whole);
    case PART_CONTACT_NC:
        return !armature_is_pulled(state, wired->whole);
    case PART_MOTOR:
        return !is_piece(wired) || state->faults[wired->whole] != FAULT_OPEN;
    case PART_SENSOR:
        return false;
    default:
        return true;
    }
}

struct network network_build(const struct circuit_state *state)
{
    struct branch *next = state->branches;

    for (uint8_t i = 0; i < state->circuit->part_count; i++) {
        const struct part *part = &state->circuit->parts[i];

        if ((state->unplugged & part_bit(is_piece(part) ? part->whole : i)) != 0) {
            continue;
        }
        if (part_conducts(state, i)) {
            *next++ = (struct branch){part->from, part->to, i, part->kind == PART_FUSE,
                                      ohms_of(state, part)};
        }
        if (state->faults[i] == FAULT_SHORT_TO_GROUND) {
            *next++ = (struct branch){part->from, NET_GROUND, i, false, 0};
        }
        /* The wire that it has chafed against has a fuse of its own, somewhere else in the car. */
        if (state->faults[i] == FAULT_SHORT_TO_BATTERY && (state->blown & part_bit(i)) == 0) {
            *next++ = (struct branch){part->from, NET_BATTERY, i, true, 0};
        }
    }
    for (uint8_t i = 0; i < state->jumper_count; i++) {
        const struct jumper *jumper = &state->jumpers[i];

        if (!jumper->blown) {
            *next++ = (struct branch){jumper->from, jumper->to, FIRST_JUMPER + i, true, 0};
        }
    }
    return (struct network){state->branches, (size_t)(next - state->branches)};
}

bool network_find_path(const struct network *network, uint8_t from, uint8_t to, unsigned max_ohms,
                       uint8_t *first_fuse)
{
    struct {
        uint8_t net;
        uint8_t first_fuse;
    } queue[CIRCUIT_NETS_MAX] = {{from, NO_PART}};
    bool queued[CIRCUIT_NETS_MAX] = {false};
    size_t count = 1;

    queued[from] = true;
    for (size_t head = 0; head < count; head++) {
        uint8_t net = queue[head].net;
        uint8_t fuse = queue[head].first_fuse;

        if (net == to) {
            *first_fuse = fuse;
            return true;
        }
        for (size_t i = 0; i < network->count; i++) {
            const struct branch *branch = &network->branches[i];
            uint8_t other = branch->from == net ? branch->to : branch->from;

            if ((branch->from == net || branch->to == net) && branch->ohms <= max_ohms &&
                !queued[other]) {
                queued[other] = true;
                queue[count].net = other;
                queue[count++].first_fuse =
                    fuse == NO_PART && branch->fusible ? branch->part : fuse;
            }
        }
    }
    return false;
}
