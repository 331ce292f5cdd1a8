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

static bool differs(const struct fan_comparison *comparison)
{
    return is_known(comparison) && comparison->ours.on != comparison->real.on;
}

static void end_mismatch(struct fan_comparison *comparison)
{
    struct fan_mismatch *running = &comparison->running;

    if (running->duration_us > 0 && comparison->mismatch_count++ < COMPARISON_LISTED_MAX) {
        g_array_append_val(comparison->mismatches, *running);
    }
    if (running->duration_us > comparison->longest.duration_us) {
        comparison->longest = *running;
    }
    running->duration_us = 0;
}

static void show(const struct fan_comparison *comparison)
{
    if (comparison->moved != NULL) {
        comparison->moved(comparison->context, comparison->now_us,
                          is_known(comparison) ? (double)comparison->real.on : NAN,
                          differs(comparison));
    }
}

/* Counts a stretch in which neither fan moved. A state that lasts no time ends no mismatch. */
static void count(struct fan_comparison *comparison, int64_t until_us)
{
    struct fan_mismatch *running = &comparison->running;
    int64_t from_us = MAX(comparison->now_us, comparison->from_us);
    int64_t duration_us = until_us - from_us;

    if (duration_us > 0) {
        if (!differs(comparison) || running->real_on != comparison->real.on) {
            end_mismatch(comparison);
        }
        if (differs(comparison)) {
            running->from_us = running->duration_us == 0 ? from_us : running->from_us;
            running->duration_us += duration_us;
            running->real_on = comparison->real.on;
        }
        comparison->compared_us += is_known(comparison) ? duration_us : 0;
        comparison->agreed_us += is_known(comparison) && !differs(comparison) ? duration_us : 0;
    }
    comparison->now_us = until_us;
}

static void pass_time(struct fan_comparison *comparison, int64_t time_us)
{
    if (is_known(comparison) && comparison->known_until_us <= time_us) {
        count(comparison, comparison->known_until_us);
        show(comparison);
    }
    count(comparison, time_us);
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
        show(comparison);
    }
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
    comparison->known_until_us = comparison->is_cyclic
                                     ? signal_stale_us(comparison->latest.setup, now_us, gap_us)
                                     : NEVER_US;
}

void comparison_take_frame(struct fan_comparison *comparison, int64_t time_us,
                           const struct frame *frame)
{
    struct sample sample;

    comparison->frames++;
    if (!com_signal_read(&comparison->compared->signal, frame, &sample)) {
        return;
    }
    pass_time(comparison, time_us);
    if (sample.quality == SAMPLE_INVALID) {
        comparison->known_until_us = time_us;
    } else {
        take_reading(comparison, expectation_accepts(&comparison->compared->is_on, sample.value));
    }
    show(comparison);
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
        .ours.edge_us = -1,
        .real.edge_us = -1,
        .other_cause_us = -OTHER_CAUSE_US,
        .turning_degc = NAN,
    };
    latest_inputs_start(&comparison->latest, setup);
    return (struct node_observer){
        .context = comparison, .sampled = take_sample, .changed = take_status};
}

void comparison_clear(struct fan_comparison *comparison)
{
    g_clear_pointer(&comparison->edges, g_array_unref);
    g_clear_pointer(&comparison->mismatches, g_array_unref);
}

bool comparison_end(struct fan_comparison *comparison, int64_t time_us, struct problem *problem)
{
    const struct compared_signal *compared = comparison->compared;
    int digits = compared->filter.extended ? 8 : 3;

    pass_time(comparison, MAX(time_us, comparison->now_us));
    end_mismatch(comparison);
    comparison->known_until_us = comparison->now_us;
    show(comparison);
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

double comparison_agreement(const struct fan_comparison *comparison)
{
    return comparison->compared_us > 0
               ? (double)comparison->agreed_us / (double)comparison->compared_us
               : NAN;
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
