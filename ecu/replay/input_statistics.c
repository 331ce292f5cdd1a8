#include "replay/input_statistics.h"

#include <math.h>

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct replay_statistics *statistics = context;
    struct input_statistics *own = &statistics->inputs[input];

    if (statistics->setup->feeds[input].source != SOURCE_SIGNAL) {
        return;
    }
    if (own->frames++ == 0) {
        own->first_us = time_us;
    } else if (time_us - own->last_us > own->longest_gap_us) {
        own->longest_gap_us = time_us - own->last_us;
    }
    own->last_us = time_us;
    if (sample.quality != SAMPLE_VALID) {
        own->invalid_frames++;
        return;
    }
    own->min = own->min <= sample.value ? own->min : sample.value;
    own->max = own->max >= sample.value ? own->max : sample.value;
}

static void note_if_lost(struct replay_statistics *statistics, enum input input, int64_t time_us)
{
    struct input_statistics *own = &statistics->inputs[input];

    /* The code for pressure also stands for an invalid value. */
    if (own->frames > 0 && time_us - own->last_us < statistics->setup->feeds[input].timeout_us) {
        return;
    }
    if (time_us > statistics->log_end_us) {
        own->lost_after_the_end = true;
        return;
    }
    own->lost = true;
    own->lost_before_first_frame |= own->frames == 0;
    own->lost_with_all_traffic |= time_us - statistics->traffic_us >= KEY_OFF_SILENCE_US;
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct replay_statistics *statistics = context;
    dtc_set new_codes = status->active_codes & ~statistics->totals.status.active_codes;

    for (unsigned input = 0; input < statistics->setup->profile.input_count; input++) {
        const struct input_dtcs *dtcs = &statistics->setup->profile.input_dtcs[input];

        if ((new_codes & dtcs->all & dtc_bit(dtcs->of[INPUT_LOST])) != 0) {
            note_if_lost(statistics, input, time_us);
        }
    }
    totals_take(&statistics->totals, time_us, status);
}

void replay_statistics_attach(struct replay_statistics *statistics, struct node *node)
{
    *statistics = (struct replay_statistics){.setup = node->setup, .log_end_us = NEVER_US};
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        statistics->inputs[input].min = NAN;
        statistics->inputs[input].max = NAN;
    }
    node_add_observer(node, (struct node_observer){.context = statistics,
                                                   .sampled = take_sample,
                                                   .changed = take_status});
}

void replay_statistics_end(struct replay_statistics *statistics, int64_t time_us)
{
    struct status last = statistics->totals.status;

    totals_take(&statistics->totals, time_us, &last);
}
