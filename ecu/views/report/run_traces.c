#include "views/report/run_traces.h"

#include <math.h>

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

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct run_traces *traces = context;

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

    traces->watcher.changed(traces->watcher.context, time_us, status);
    trace_status(traces, time_us, status);
}

static void take_sent(void *context, int64_t time_us, const struct frame *frame,
                      enum delivery delivery)
{
    struct run_traces *traces = context;

    traces->watcher.sent(traces->watcher.context, time_us, frame, delivery);
}

void run_traces_take_real_fan(void *context, int64_t time_us, double real, bool differs)
{
    struct run_traces *traces = context;

    set(traces, &traces->real_fan, time_us, real);
    set(traces, &traces->mismatch, time_us, differs);
}

struct node_observer run_traces_start(struct run_traces *traces, const struct node_setup *setup,
                                      int64_t from_us)
{
    traces->setup = setup;
    traces->totals = (struct totals){.from_us = from_us};
    event_table_clear(&traces->events);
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
    return (struct node_observer){.context = traces,
                                  .sent = traces->watcher.sent != NULL ? take_sent : NULL,
                                  .sampled = take_sample,
                                  .changed = take_status};
}

void run_traces_end(struct run_traces *traces, int64_t time_us)
{
    struct status last = traces->totals.status;
    int64_t length_us = time_us - traces->totals.from_us;

    trace_status(traces, time_us, &last);
    trace_extend(&traces->real_fan, length_us);
    trace_extend(&traces->mismatch, length_us);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        break_if_stale(traces, input, time_us);
        trace_extend(&traces->inputs[input], length_us);
    }
}
