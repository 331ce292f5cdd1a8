#include "replay/fan_comparison.h"

#include <math.h>

#include "replay/staleness.h"

/* For the estimate: how long after another cause an edge may still be its doing, how near to the
 * minimum on time it is the timer's, and how far a reading may flicker. */
#define OTHER_CAUSE_US (5 * US_PER_S)
#define TIMER_SLACK_US US_PER_S
#define FLICKER_DEGC 1

static bool is_known(const struct fan_comparison *comparison)
{
    return comparison->now_us < comparison->known_until_us;
}

/* For two fans that are both on. */
static void compare_values(const struct fan_comparison *comparison, struct fan_pair *fans)
{
    const struct com_signal *row = comparison->compared->output;
    size_t output = row->slot - SLOT_FIRST_OUTPUT;
    int32_t ours = comparison->status.outputs[output];
    uint64_t our_raw = com_signal_raw_of(row, ours);
    uint64_t real_raw = comparison->real_sample.raw;
    double real = com_signal_value_of(row, real_raw);
    bool is_near =
        output == OUTPUT_FAN_LEVEL ? real == ours : fabs(real - ours) <= DUTY_TOLERANCE_PERCENT;

    fans->differ = our_raw != real_raw && !is_near;
    fans->real_value = comparison->real_sample.value;
    fans->our_value = com_signal_value_of(&comparison->compared->signal, our_raw);
}

/* Keeps how the fans stand now, if that is new. */
static void note_moment(struct fan_comparison *comparison)
{
    GArray *moments = comparison->moments;
    struct fan_pair last = g_array_index(moments, struct fan_moment, moments->len - 1).fans;
    struct fan_pair fans = {.is_known = is_known(comparison),
                            .real_on = comparison->real.on,
                            .ours_on = comparison->ours.on,
                            .differ = comparison->real.on != comparison->ours.on};

    if (fans.real_on && fans.ours_on && comparison->compared->output != NULL) {
        compare_values(comparison, &fans);
    }
    if (fans.is_known != last.is_known || fans.real_on != last.real_on ||
        fans.ours_on != last.ours_on || fans.differ != last.differ) {
        g_array_append_val(moments, ((struct fan_moment){comparison->now_us, fans}));
    }
}

static void pass_time(struct fan_comparison *comparison, int64_t time_us)
{
    if (is_known(comparison) && comparison->known_until_us <= time_us) {
        comparison->now_us = comparison->known_until_us;
        note_moment(comparison);
    }
    comparison->now_us = time_us;
}

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct fan_comparison *comparison = context;

    latest_inputs_take(&comparison->latest, time_us, input, sample);
    if (input == INPUT_COOLANT_TEMP && sample.quality == SAMPLE_VALID) {
        comparison->turning_degc =
            (comparison->real.on ? fmin : fmax)(comparison->turning_degc, sample.value);
    }
}

static void take_our_edge(struct fan_comparison *comparison, bool on)
{
    GArray *edges = comparison->edges;
    struct fan_edge *last =
        edges->len > 0 ? &g_array_index(edges, struct fan_edge, edges->len - 1) : NULL;

    comparison->ours = (struct fan_state){on, comparison->now_us};
    if (last != NULL && last->time_us == comparison->real.edge_us && last->on == on &&
        last->lag_us == NEVER_US) {
        last->lag_us = comparison->now_us - last->time_us;
    }
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct fan_comparison *comparison = context;
    flag_set others =
        flag_bit(FLAG_AC_REQUEST) | flag_bit(FLAG_FAILSAFE) | flag_bit(FLAG_ALDL_GROUNDED);
    bool on = status->outputs[OUTPUT_FAN_LEVEL] != FAN_OFF;

    pass_time(comparison, time_us);
    comparison->status = *status;
    if ((status->flags & others) != 0 || !has_flag(status->flags, FLAG_KEY_ON)) {
        comparison->other_cause_us = NEVER_US;
    } else {
        comparison->other_cause_us = MIN(comparison->other_cause_us, time_us);
    }
    if (on != comparison->ours.on) {
        take_our_edge(comparison, on);
    }
    note_moment(comparison);
}

/* A threshold is crossed by the most extreme reading since the edge before. */
static bool is_by_coolant(const struct fan_comparison *comparison, bool on, double degc)
{
    int64_t min_on_us =
        calibrated_us(comparison->latest.setup->profile.calibration, CAL_MIN_ON_TIME);
    int64_t since_edge_us = comparison->now_us - comparison->real.edge_us;
    bool by_timer = !on && min_on_us > 0 && comparison->real.edge_us >= 0 &&
                    llabs(since_edge_us - min_on_us) <= TIMER_SLACK_US;

    return is_known(comparison) && !by_timer && (on || !comparison->started_by_other) &&
           comparison->now_us - comparison->other_cause_us >= OTHER_CAUSE_US &&
           fabs(degc - comparison->turning_degc) <= FLICKER_DEGC;
}

static void take_real_edge(struct fan_comparison *comparison, bool on)
{
    int64_t now_us = comparison->now_us;
    const struct fan_state *ours = &comparison->ours;
    /* A node that starts with its fan on has not switched it. */
    bool ours_led = ours->on == on && ours->edge_us > MAX(comparison->real.edge_us, 0);
    struct fan_edge edge = {
        .time_us = now_us,
        .on = on,
        .lag_us = ours_led ? ours->edge_us - now_us : NEVER_US,
        .inputs = latest_inputs_at(&comparison->latest, now_us, &comparison->status),
    };

    edge.by_coolant = is_by_coolant(comparison, on, edge.inputs.of[INPUT_COOLANT_TEMP]);
    if (now_us >= comparison->from_us && comparison->edge_count++ < COMPARISON_LISTED_MAX) {
        g_array_append_val(comparison->edges, edge);
    }
    comparison->started_by_other = on && !edge.by_coolant;
    comparison->turning_degc = edge.inputs.of[INPUT_COOLANT_TEMP];
    comparison->real.edge_us = now_us;
}

static void take_reading(struct fan_comparison *comparison, bool on)
{
    int64_t now_us = comparison->now_us;
    int64_t gap_us = now_us - comparison->heard_us;

    if (comparison->readings++ > 0) {
        comparison->is_cyclic |= on == comparison->real.on;
        if (on != comparison->real.on) {
            take_real_edge(comparison, on);
        }
    }
    comparison->real.on = on;
    comparison->heard_us = now_us;
    /* A signal that is sent only when it changes holds until the next frame. */
    comparison->known_until_us = comparison->is_cyclic && !comparison->real_known.judges_gaps
                                     ? signal_stale_us(now_us, gap_us)
                                     : NEVER_US;
}

void comparison_take_frame(struct fan_comparison *comparison, struct log_time time,
                           const struct frame *frame)
{
    struct sample sample;

    comparison->frames++;
    if (!com_signal_read(&comparison->compared->signal, frame, &sample)) {
        return;
    }
    pass_time(comparison, time.now_us);
    known_time_take(&comparison->real_known, time, sample.quality != SAMPLE_INVALID);
    if (sample.quality == SAMPLE_INVALID) {
        comparison->known_until_us = time.now_us;
    } else {
        comparison->real_sample = sample;
        take_reading(comparison, expectation_accepts(&comparison->compared->is_on, sample.value));
    }
    note_moment(comparison);
}

struct node_observer comparison_start(struct fan_comparison *comparison,
                                      const struct compared_signal *compared,
                                      const struct node_setup *setup, int64_t from_us)
{
    *comparison = (struct fan_comparison){
        .compared = compared,
        .from_us = from_us,
        .edges = g_array_new(false, false, sizeof(struct fan_edge)),
        .mismatches = g_array_new(false, false, sizeof(struct fan_mismatch)),
        .real_states = g_array_new(false, false, sizeof(struct real_fan_state)),
        .moments = g_array_new(false, false, sizeof(struct fan_moment)),
        .real_known = known_time_start(from_us, NEVER_US,
                                       compared->column.input != NULL ||
                                           setup->feeds[INPUT_COOLANT_TEMP].timeout_us == NEVER_US),
        .ours.edge_us = -1,
        .real.edge_us = -1,
        .other_cause_us = -OTHER_CAUSE_US,
        .turning_degc = NAN,
    };
    g_array_append_val(comparison->moments, (struct fan_moment){0});
    latest_inputs_start(&comparison->latest, setup);
    return (struct node_observer){
        .context = comparison, .sampled = take_sample, .changed = take_status};
}

void comparison_clear(struct fan_comparison *comparison)
{
    g_clear_pointer(&comparison->edges, g_array_unref);
    g_clear_pointer(&comparison->mismatches, g_array_unref);
    g_clear_pointer(&comparison->longest, g_array_unref);
    g_clear_pointer(&comparison->real_states, g_array_unref);
    g_clear_pointer(&comparison->moments, g_array_unref);
    known_time_clear(&comparison->real_known);
}

bool comparison_end(struct fan_comparison *comparison, const struct replay_statistics *statistics,
                    struct problem *problem)
{
    const struct compared_signal *compared = comparison->compared;
    int digits = compared->filter.extended ? 8 : 3;

    pass_time(comparison, MAX(statistics->log_end_us, comparison->now_us));
    /* Frames that come only with a change have no usual gap. */
    comparison->real_known.judges_gaps &= comparison->is_cyclic || compared->column.input != NULL;
    known_time_end(&comparison->real_known, log_time_at(statistics, statistics->log_end_us));
    comparison_sum_up(comparison, statistics->log_end_us,
                      statistics->inputs[INPUT_COOLANT_TEMP].known.unknown);
    if (comparison->readings == 0 && compared->column.input != NULL) {
        return fail(problem, "%s never comes: its column has no reading", compared->text);
    }
    if (comparison->frames == 0) {
        return fail(problem,
                    "%s never comes: no frame has ID %0*X; \"fanecu decode\" shows what does",
                    compared->text, digits, compared->filter.id);
    }
    return comparison->readings > 0 ||
           fail(problem,
                "%s never comes: the %ld frames with ID %0*X are too short for it, on another "
                "multiplexor page, or mark it as not available",
                compared->text, comparison->frames, digits, compared->filter.id);
}

static double share_of_compared(const struct fan_comparison *comparison, int64_t part_us)
{
    return comparison->compared_us > 0 ? (double)part_us / (double)comparison->compared_us : NAN;
}

double comparison_agreement(const struct fan_comparison *comparison)
{
    return share_of_compared(comparison, comparison->agreed_us);
}

double comparison_baseline(const struct fan_comparison *comparison)
{
    return share_of_compared(comparison, comparison->real_off_us);
}

static int coolest_first(const void *left, const void *right)
{
    double one = *(const double *)left;
    double other = *(const double *)right;

    return (one > other) - (one < other);
}

struct threshold_estimate comparison_estimate(const struct fan_comparison *comparison, bool on)
{
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(double));

    for (size_t i = 0; i < comparison->edges->len; i++) {
        const struct fan_edge *edge = &g_array_index(comparison->edges, struct fan_edge, i);

        if (edge->on == on && edge->by_coolant) {
            g_array_append_val(readings, edge->inputs.of[INPUT_COOLANT_TEMP]);
        }
    }
    if (readings->len == 0) {
        return (struct threshold_estimate){0};
    }
    g_array_sort(readings, coolest_first);

    const double *degc = &g_array_index(readings, double, 0);
    unsigned last = readings->len - 1;

    return (struct threshold_estimate){
        readings->len, without_float_noise((degc[last / 2] + degc[(last + 1) / 2]) / 2), degc[0],
        degc[last]};
}
