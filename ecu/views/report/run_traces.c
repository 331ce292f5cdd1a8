#include "views/report/run_traces.h"

#include <math.h>

#include "base/units.h"
#include "replay/staleness.h"

/* Before the window a trace keeps only the value that it will start with. */
static void set(const struct run_traces *traces, struct trace *trace, int64_t time_us, double value)
{
    int64_t from_us = traces->totals.from_us;

    if (time_us < from_us) {
        trace_start(trace);
    }
    trace_set(trace, later_us(0, time_us - from_us), value);
}

static void break_if_stale(struct run_traces *traces, enum input input, int64_t time_us)
{
    if (traces->stale_us[input] < time_us) {
        set(traces, &traces->inputs[input], traces->stale_us[input], NAN);
        traces->stale_us[input] = NEVER_US;
    }
}

static char *describe_opening(const struct run_traces *traces)
{
    const struct profile *profile = &traces->setup->profile;
    const struct status *status = &traces->totals.status;
    int64_t from_us = traces->totals.from_us;
    struct input_values values = latest_inputs_at(&traces->watch.latest, from_us, status);
    g_autofree char *reasons = describe_reasons(status);
    g_autofree char *codes = list_codes(profile, status->active_codes);
    g_autofree char *inputs = describe_inputs(profile, &values);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "fan %s since %.3f s", fan_level_name(status),
                    in_seconds(traces->level_since_us));
    if (reasons[0] != '\0') {
        g_string_append_printf(text, ", for %s", reasons);
    }
    for (size_t i = 0; i < output_count; i++) {
        if (status->outputs[i] != 0 && shows_part(profile, i, SHOWS_RELAY)) {
            g_string_append_printf(text, "; %s on", output_infos[i].label);
        } else if (status->outputs[i] != 0 && output_infos[i].role == SHOWS_DUTY) {
            g_string_append_printf(text, "; duty %d %%", status->outputs[i]);
        }
    }
    if (codes[0] != '\0') {
        g_string_append_printf(text, "; %s active", codes);
    }
    g_string_append_printf(text, "%s%s%s", has_flag(status->flags, FLAG_KEY_ON) ? "" : "; key off",
                           inputs[0] != '\0' ? "; " : "", inputs);
    return g_string_free(text, FALSE);
}

/* Before anything of that time is taken. */
static void open_window(struct run_traces *traces, int64_t time_us)
{
    if (!traces->window_is_open && time_us > traces->totals.from_us) {
        traces->window_is_open = true;
        traces->opening = traces->totals.from_us > 0 ? describe_opening(traces) : NULL;
    }
}

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct run_traces *traces = context;

    open_window(traces, time_us);
    traces->watcher.sampled(traces->watcher.context, time_us, input, sample);
    break_if_stale(traces, input, time_us);
    set(traces, &traces->inputs[input], time_us,
        sample.quality == SAMPLE_VALID ? sample.value : NAN);
    traces->stale_us[input] = input_stale_us(traces->setup, input, time_us);
}

static void trace_status(struct run_traces *traces, int64_t time_us, const struct status *status)
{
    totals_take(&traces->totals, time_us, status);
    for (size_t i = 0; i < output_count; i++) {
        set(traces, &traces->outputs[i], time_us, status->outputs[i]);
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        set(traces, &traces->active_codes[dtc], time_us,
            (status->active_codes & dtc_bit(dtc)) != 0);
    }
    set(traces, &traces->key_on, time_us, (status->flags & flag_bit(FLAG_KEY_ON)) != 0);
    set(traces, &traces->ac_request, time_us, (status->flags & flag_bit(FLAG_AC_REQUEST)) != 0);
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct run_traces *traces = context;

    open_window(traces, time_us);
    if (status->outputs[OUTPUT_FAN_LEVEL] != traces->totals.status.outputs[OUTPUT_FAN_LEVEL]) {
        traces->level_since_us = time_us;
    }
    traces->watcher.changed(traces->watcher.context, time_us, status);
    trace_status(traces, time_us, status);
}

static void take_sent(void *context, int64_t time_us, const struct frame *frame,
                      enum delivery delivery)
{
    struct run_traces *traces = context;

    traces->watcher.sent(traces->watcher.context, time_us, frame, delivery);
}

struct node_observer run_traces_start(struct run_traces *traces, const struct node_setup *setup,
                                      int64_t from_us)
{
    traces->setup = setup;
    traces->totals = (struct totals){.from_us = from_us};
    traces->window_is_open = false;
    traces->level_since_us = 0;
    traces->dut_output = NULL;
    run_traces_clear(traces);
    traces->watcher = change_watch_start(&traces->watch, setup, event_table_add, &traces->events);
    traces->watch.from_us = from_us;
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        const struct feed *feed = &setup->feeds[input];

        trace_start(&traces->inputs[input]);
        traces->stale_us[input] = NEVER_US;
        if (feed->source == SOURCE_CONSTANT) {
            set(traces, &traces->inputs[input], 0, feed->constant);
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        trace_start(&traces->outputs[i]);
    }
    for (size_t i = 0; i < DTCS_MAX; i++) {
        trace_start(&traces->active_codes[i]);
    }
    trace_start(&traces->key_on);
    trace_start(&traces->ac_request);
    trace_start(&traces->real_fan);
    trace_start(&traces->mismatch);
    trace_start(&traces->unknown);
    trace_start(&traces->not_compared);
    return (struct node_observer){.context = traces,
                                  .sent = traces->watcher.sent != NULL ? take_sent : NULL,
                                  .sampled = take_sample,
                                  .changed = take_status};
}

void run_traces_end(struct run_traces *traces, int64_t time_us)
{
    struct status last = traces->totals.status;
    int64_t length_us = time_us - traces->totals.from_us;

    open_window(traces, NEVER_US);
    trace_status(traces, time_us, &last);
    trace_extend(&traces->unknown, length_us);
    trace_extend(&traces->not_compared, length_us);
    trace_extend(&traces->real_fan, length_us);
    trace_extend(&traces->mismatch, length_us);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        break_if_stale(traces, input, time_us);
        trace_extend(&traces->inputs[input], length_us);
    }
}

static void trace_comparison(struct run_traces *traces, const struct fan_comparison *comparison)
{
    for (unsigned i = 0; i < comparison->real_states->len; i++) {
        struct real_fan_state state =
            g_array_index(comparison->real_states, struct real_fan_state, i);

        set(traces, &traces->real_fan, state.time_us, state.on);
        set(traces, &traces->not_compared, state.time_us, !state.is_compared);
    }
    for (unsigned i = 0; i < comparison->mismatches->len; i++) {
        const struct fan_mismatch *mismatch =
            &g_array_index(comparison->mismatches, struct fan_mismatch, i);

        set(traces, &traces->mismatch, mismatch->from_us, 1);
        set(traces, &traces->mismatch, mismatch->from_us + mismatch->duration_us, 0);
    }
}

static void erase(const struct run_traces *traces, struct trace *trace, const GArray *spans)
{
    for (unsigned i = 0; i < spans->len; i++) {
        struct time_span span = g_array_index(spans, struct time_span, i);

        trace_erase(trace, span.from_us - traces->totals.from_us,
                    span.to_us - traces->totals.from_us);
    }
}

void run_traces_end_replay(struct run_traces *traces, const struct replay_statistics *statistics,
                           const struct fan_comparison *comparison)
{
    const GArray *unknown = statistics->inputs[INPUT_COOLANT_TEMP].known.unknown;

    for (unsigned i = 0; i < unknown->len; i++) {
        struct time_span span = g_array_index(unknown, struct time_span, i);

        set(traces, &traces->unknown, span.from_us, 1);
        set(traces, &traces->unknown, span.to_us, 0);
    }
    if (comparison != NULL) {
        trace_comparison(traces, comparison);
    }
    run_traces_end(traces, statistics->totals.until_us);
    traces->totals = statistics->totals;
    for (enum input input = 0; input < traces->setup->profile.input_count; input++) {
        erase(traces, &traces->inputs[input], statistics->inputs[input].known.unknown);
    }
    for (size_t i = 0; i < output_count; i++) {
        erase(traces, &traces->outputs[i], unknown);
    }
}

void run_traces_clear(struct run_traces *traces)
{
    event_table_clear(&traces->events);
    g_clear_pointer(&traces->opening, g_free);
}
