#include "verify/states.h"

#include <math.h>
#include <string.h>

#define IDLE_RPM 800
#define STALLED_BELOW_RPM 400

/* A value beyond an input's last threshold is this share of its range away from it. */
#define OUTER_SHARE 0.02

enum {
    CHANGES_MAX = 3,
    STATES_MAX = 400,
};

static double resting_value(const struct axis *axis, enum input input)
{
    static const double usual[INPUTS_MAX] = {[INPUT_COOLANT_TEMP] = 20,
                                             [INPUT_AC_PRESSURE] = 700,
                                             [INPUT_ENGINE_SPEED] = IDLE_RPM,
                                             [INPUT_INTAKE_AIR_TEMP] = 20};

    if (!axis_is_settable(axis) || axis->info->role == INPUT_IS_CONTROL_WIRE) {
        return NAN;
    }
    return axis_nearest(axis, isfinite(axis->info->fallback) ? axis->info->fallback : usual[input]);
}

void states_open(struct states *states, const struct access *access)
{
    *states = (struct states){access, .boot_us = USUAL_BOOT_US,
                              .all = g_array_new(false, false, sizeof(struct state))};
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        states->rest[input] =
            input < access->axis_count ? resting_value(&access->axes[input], input) : NAN;
    }
}

void states_close(struct states *states)
{
    g_array_unref(states->all);
}

static void add_cut(struct regions *regions, double cut)
{
    size_t place = region_of(regions, cut);

    if (place == regions->cut_count || regions->cuts[place] != cut) {
        memmove(&regions->cuts[place + 1], &regions->cuts[place],
                (regions->cut_count++ - place) * sizeof cut);
        regions->cuts[place] = cut;
    }
}

size_t region_of(const struct regions *regions, double value)
{
    size_t region = 0;

    while (region < regions->cut_count && regions->cuts[region] < value) {
        region++;
    }
    return region;
}

static void find_cuts(struct regions *regions, const struct profile *profile,
                      const struct block *block, enum input input)
{
    for (size_t i = 0; i < profile->switch_count; i++) {
        if (profile->switches[i].input == input) {
            add_cut(regions, block->values[profile->switches[i].sets.threshold]);
            add_cut(regions, block->values[profile->switches[i].clears.threshold]);
            regions->delay_us = later_us(
                regions->delay_us, calibrated_us(block->values, profile->switches[i].sets_after));
        }
    }
    for (size_t i = 0; i < profile->after_run.end_count; i++) {
        if (profile->after_run.ends[i].input == input) {
            add_cut(regions, block->values[profile->after_run.ends[i].reached.threshold]);
        }
    }
    if (input == INPUT_ENGINE_SPEED) {
        add_cut(regions, STALLED_BELOW_RPM);
    }
}

static double value_in_region(const struct regions *regions, const struct axis *axis, size_t region)
{
    double away = fmax(OUTER_SHARE * (axis->max - axis->min), 3 * axis->step);

    if (region == 0) {
        return fmax(regions->cuts[0] - away, (regions->cuts[0] + axis->min) / 2);
    }
    double below = regions->cuts[region - 1];

    return region < regions->cut_count ? (below + regions->cuts[region]) / 2
                                       : fmin(below + away, (below + axis->max) / 2);
}

static void add_value(struct regions *regions, double value, double rest)
{
    if (value != rest && (regions->count == 0 || regions->values[regions->count - 1] != value)) {
        regions->values[regions->count++] = value;
    }
}

static struct regions regions_of(const struct states *states, const struct block *block,
                                 enum input input)
{
    const struct axis *axis = &states->access->axes[input];
    double rest = states->rest[input];
    struct regions regions = {0};

    if (isnan(rest) || input == INPUT_IGNITION) {
        return regions;
    }
    find_cuts(&regions, &states->access->setup->node.profile, block, input);
    if (!axis_is_analogue(axis) && regions.cut_count == 0) {
        add_value(&regions, axis->min, rest);
        add_value(&regions, axis->max, rest);
    } else if (regions.cut_count == 0) {
        add_value(&regions, axis_nearest(axis, axis->min + (axis->max - axis->min) / 3), rest);
    }
    for (size_t region = 0; regions.cut_count > 0 && region <= regions.cut_count; region++) {
        if (region != region_of(&regions, rest)) {
            add_value(&regions, axis_nearest(axis, value_in_region(&regions, axis, region)), rest);
        }
    }
    return regions;
}

static flag_set flags_of(struct condition condition)
{
    return condition.all_of | condition.none_of;
}

/* The profile's own flags, and those of the others that it reads. */
static flag_set flags_that_matter(const struct profile *profile)
{
    flag_set flags = ~(flag_bit(FLAG_FIRST_OWN) - 1);

    for (size_t i = 0; i < profile->rule_count; i++) {
        flags |= flags_of(profile->rules[i].when);
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        flags |= flags_of(profile->curves[i].when);
    }
    for (size_t i = 0; i < profile->after_run.start_count; i++) {
        flags |= flags_of(profile->after_run.starts[i].when) |
                 flags_of(profile->after_run.starts[i].earlier);
    }
    for (size_t i = 0; i < profile->circuit.part_count; i++) {
        flags |= flags_of(profile->circuit.parts[i].when);
    }
    return flags & ~COMMAND_FLAGS;
}

static void find_outcome(const struct states *states, struct model *model,
                         const struct block *block, struct state *state)
{
    g_autoptr(owned_experiment) experiment = states_reach(states, state);

    /* So that the last move waits for all timers too. */
    experiment_wait(experiment, 0);
    model_settle(model, block, experiment, 0);
    g_autoptr(owned_response) response = model_play(model, block, experiment);

    state->flags = response->flags;
    state->sets_code = response->active_codes != 0;
    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        state->readings[gauge] = response_last_reading(response, gauge);
    }
}

static bool is_new(const struct states *states, const struct state *state, flag_set among)
{
    for (size_t i = 0; i < states->all->len; i++) {
        if (((state_at(states, i)->flags ^ state->flags) & among) == 0) {
            return false;
        }
    }
    return true;
}

static void add_neighbours(struct states *states, struct model *model, const struct block *block,
                           struct state from)
{
    const struct profile *profile = &states->access->setup->node.profile;

    for (enum input input = 0; input < states->access->axis_count; input++) {
        const struct regions *regions = &states->regions[input];
        bool is_idle = axis_is_analogue(&states->access->axes[input]) && regions->cut_count == 0;

        for (size_t i = 0; !is_idle && i < regions->count && states->all->len < STATES_MAX &&
                           from.values[input] == states->rest[input];
             i++) {
            struct state next = from;

            next.values[input] = regions->values[i];
            next.change_count++;
            find_outcome(states, model, block, &next);
            if (is_new(states, &next, flags_that_matter(profile))) {
                g_array_append_val(states->all, next);
            }
        }
    }
}

void states_find(struct states *states, struct model *model, const struct block *block)
{
    struct state rest = {0};

    states->launch_us =
        later_us(states->boot_us, calibrated_us(block->values, CAL_MONITOR_PAUSE_TIME)) +
        states->access->pulse_us;
    for (enum input input = 0; input < states->access->axis_count; input++) {
        states->regions[input] = regions_of(states, block, input);
    }
    memcpy(rest.values, states->rest, sizeof rest.values);
    find_outcome(states, model, block, &rest);
    g_array_set_size(states->all, 0);
    g_array_append_val(states->all, rest);
    for (size_t i = 0; i < states->all->len && state_at(states, i)->change_count < CHANGES_MAX;
         i++) {
        add_neighbours(states, model, block, *state_at(states, i));
    }
}

bool state_shows(const struct states *states, const struct state *state)
{
    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(states->access->fan_gauges, gauge) &&
            state->readings[gauge] != state_at(states, 0)->readings[gauge]) {
            return true;
        }
    }
    return false;
}

struct usual_range usual_range_of(const struct states *states, enum input input)
{
    const struct axis *axis = &states->access->axes[input];
    double span = axis->info->valid_max - axis->info->valid_min;
    double rest = states->rest[input];

    if (!axis_is_analogue(axis)) {
        return (struct usual_range){axis->min, axis->max};
    }
    return (struct usual_range){
        input == INPUT_ENGINE_SPEED ? rest : fmin(axis->info->valid_min + span / 20, rest),
        fmax(axis->info->valid_max - span / 6, rest)};
}

struct experiment *states_launch(const struct states *states)
{
    struct experiment *experiment = experiment_new(states->rest, states->access->fan_gauges);

    experiment_wait(experiment, states->launch_us)->grace_us = states->boot_us;
    return experiment;
}

void states_go_to(const struct states *states, struct experiment *experiment,
                  const struct state *state)
{
    if (experiment_key_is_off(experiment, experiment->moves->len)) {
        states_turn_key(states, experiment, IGNITION_RUN);
    }
    /* Backwards, so that the coolant, which most often starts the fan, comes last. */
    for (unsigned input = (unsigned)states->access->axis_count; input-- > 0;) {
        if (!isnan(state->values[input]) &&
            state->values[input] != experiment_last_value(experiment, input)) {
            experiment_set(experiment, input, state->values[input]);
        }
    }
}

struct experiment *states_reach(const struct states *states, const struct state *state)
{
    struct experiment *experiment = states_launch(states);

    states_go_to(states, experiment, state);
    return experiment;
}

struct experiment *states_touch(const struct states *states, const struct state *state)
{
    struct experiment *experiment = states_reach(states, state);
    struct move *last = last_move(experiment);

    if (last->input != INPUTS_MAX) {
        last->lasts_us = states->regions[last->input].delay_us + states->access->pulse_us;
    }
    last->settles = false;
    return experiment;
}

bool states_have_key(const struct states *states, enum ignition position)
{
    const struct axis *key = &states->access->axes[INPUT_IGNITION];

    return axis_carries(key, position) && axis_carries(key, IGNITION_RUN);
}

struct move *states_turn_key(const struct states *states, struct experiment *experiment,
                             enum ignition position)
{
    const struct axis *engine = &states->access->axes[INPUT_ENGINE_SPEED];
    bool was_off = experiment_key_is_off(experiment, experiment->moves->len);

    if (axis_is_settable(engine) && was_off == key_is_on(position)) {
        experiment_set_for(experiment, INPUT_ENGINE_SPEED,
                           was_off ? states->rest[INPUT_ENGINE_SPEED] : engine->min, 0);
    }
    struct move *move = experiment_set(experiment, INPUT_IGNITION, position);

    if (was_off && key_is_on(position)) {
        move->lasts_us = states->launch_us;
        move->grace_us = states->boot_us;
    }
    return move;
}

void states_warm_up(const struct states *states, struct experiment *experiment,
                    const struct block *block)
{
    int64_t engine_time_us = calibrated_us(block->values, CAL_AFTER_RUN_ENGINE_TIME);

    if (engine_time_us > 0) {
        experiment_wait(experiment, engine_time_us + 4 * states->access->pulse_us);
    }
}
