#include "views/report/history.h"

#include <math.h>

static void break_if_stale(struct history *history, enum input input, int64_t time_us)
{
    if (history->stale_us[input] < time_us) {
        trace_set(&history->inputs[input], history->stale_us[input], NAN);
        history->stale_us[input] = NEVER_US;
    }
}

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct history *history = context;
    const struct feed *feed = &history->setup->feeds[input];

    break_if_stale(history, input, time_us);
    trace_set(&history->inputs[input], time_us,
              sample.quality == SAMPLE_VALID ? sample.value : NAN);
    history->stale_us[input] =
        feed->source == SOURCE_SIGNAL ? time_us + feed->timeout_us : NEVER_US;
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct history *history = context;

    totals_take(&history->totals, time_us, status);
    for (size_t i = 0; i < output_count; i++) {
        trace_set(&history->outputs[i], time_us, status->outputs[i]);
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        trace_set(&history->active_codes[dtc], time_us, (status->active_codes & dtc_bit(dtc)) != 0);
    }
    trace_set(&history->key_on, time_us, (status->flags & flag_bit(FLAG_KEY_ON)) != 0);
    trace_set(&history->ac_request, time_us, (status->flags & flag_bit(FLAG_AC_REQUEST)) != 0);
}

struct node_observer history_start(struct history *history, const struct node_setup *setup)
{
    history->setup = setup;
    history->totals = (struct totals){0};
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        const struct feed *feed = &setup->feeds[input];

        trace_start(&history->inputs[input]);
        history->stale_us[input] = NEVER_US;
        if (feed->source == SOURCE_CONSTANT) {
            trace_set(&history->inputs[input], 0, feed->constant);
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
    return (struct node_observer){
        .context = history, .sampled = take_sample, .changed = take_status};
}

void history_end(struct history *history, int64_t time_us)
{
    struct status last = history->totals.status;

    take_status(history, time_us, &last);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        break_if_stale(history, input, time_us);
        trace_extend(&history->inputs[input], time_us);
    }
}
