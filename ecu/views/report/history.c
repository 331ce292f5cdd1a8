#include "views/report/history.h"

#include <math.h>

/* Before the window a trace keeps only the value that it will start with. */
static void set(const struct history *history, struct trace *trace, int64_t time_us, double value)
{
    int64_t from_us = history->totals.from_us;

    if (time_us < from_us) {
        trace_start(trace);
    }
    trace_set(trace, later_us(0, time_us - from_us), value);
}

static void break_if_stale(struct history *history, enum input input, int64_t time_us)
{
    if (history->stale_us[input] < time_us) {
        set(history, &history->inputs[input], history->stale_us[input], NAN);
        history->stale_us[input] = NEVER_US;
    }
}

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct history *history = context;
    const struct feed *feed = &history->setup->feeds[input];

    history->watcher.sampled(history->watcher.context, time_us, input, sample);
    break_if_stale(history, input, time_us);
    set(history, &history->inputs[input], time_us,
        sample.quality == SAMPLE_VALID ? sample.value : NAN);
    history->stale_us[input] =
        feed->source == SOURCE_SIGNAL ? time_us + feed->timeout_us : NEVER_US;
}

static void trace_status(struct history *history, int64_t time_us, const struct status *status)
{
    totals_take(&history->totals, time_us, status);
    for (size_t i = 0; i < output_count; i++) {
        set(history, &history->outputs[i], time_us, status->outputs[i]);
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        set(history, &history->active_codes[dtc], time_us,
            (status->active_codes & dtc_bit(dtc)) != 0);
    }
    set(history, &history->key_on, time_us, (status->flags & flag_bit(FLAG_KEY_ON)) != 0);
    set(history, &history->ac_request, time_us, (status->flags & flag_bit(FLAG_AC_REQUEST)) != 0);
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct history *history = context;

    history->watcher.changed(history->watcher.context, time_us, status);
    trace_status(history, time_us, status);
}

static void take_sent(void *context, int64_t time_us, const struct frame *frame,
                      enum delivery delivery)
{
    struct history *history = context;

    history->watcher.sent(history->watcher.context, time_us, frame, delivery);
}

void history_take_real_fan(void *context, int64_t time_us, double real, bool differs)
{
    struct history *history = context;

    set(history, &history->real_fan, time_us, real);
    set(history, &history->mismatch, time_us, differs);
}

struct node_observer history_start(struct history *history, const struct node_setup *setup,
                                   int64_t from_us)
{
    history->setup = setup;
    history->totals = (struct totals){.from_us = from_us};
    event_table_clear(&history->events);
    history->watcher =
        change_watch_start(&history->watch, setup, event_table_add, &history->events);
    history->watch.from_us = from_us;
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        const struct feed *feed = &setup->feeds[input];

        trace_start(&history->inputs[input]);
        history->stale_us[input] = NEVER_US;
        if (feed->source == SOURCE_CONSTANT) {
            set(history, &history->inputs[input], 0, feed->constant);
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        trace_start(&history->outputs[i]);
    }
    for (size_t i = 0; i < DTCS_MAX; i++) {
        trace_start(&history->active_codes[i]);
    }
    trace_start(&history->key_on);
    trace_start(&history->ac_request);
    trace_start(&history->real_fan);
    trace_start(&history->mismatch);
    return (struct node_observer){.context = history,
                                  .sent = history->watcher.sent != NULL ? take_sent : NULL,
                                  .sampled = take_sample,
                                  .changed = take_status};
}

void history_end(struct history *history, int64_t time_us)
{
    struct status last = history->totals.status;
    int64_t length_us = time_us - history->totals.from_us;

    trace_status(history, time_us, &last);
    trace_extend(&history->real_fan, length_us);
    trace_extend(&history->mismatch, length_us);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        break_if_stale(history, input, time_us);
        trace_extend(&history->inputs[input], length_us);
    }
}
