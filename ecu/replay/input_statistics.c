#include "replay/input_statistics.h"

#include <math.h>

#include "replay/staleness.h"
#include "setup/map/notices.h"

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct replay_statistics *statistics = context;
    struct input_statistics *own = &statistics->inputs[input];

    own->frames++;
    own->counter_jumps += sample.counter_jumped;
    if (!own->has_come) {
        own->has_come = true;
        own->first_us = time_us;
    } else if (time_us - own->last_us > own->longest_gap_us) {
        own->longest_gap_us = time_us - own->last_us;
    }
    own->last_us = time_us;
    if (sample.quality != SAMPLE_VALID) {
        rejections_add(&own->invalid, sample);
        return;
    }
    own->was_valid = true;
    own->min = own->min <= sample.value ? own->min : sample.value;
    own->max = own->max >= sample.value ? own->max : sample.value;
}

static void note_if_lost(struct replay_statistics *statistics, enum input input, int64_t time_us)
{
    struct input_statistics *own = &statistics->inputs[input];

    /* The code for pressure also stands for an invalid value. */
    if (own->has_come && time_us < input_stale_us(statistics->setup, input, own->last_us)) {
        return;
    }
    if (time_us > statistics->log_end_us) {
        own->lost_after_the_end = true;
        return;
    }
    own->lost = true;
    own->lost_before_first_frame |= !own->has_come;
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

static void take_notice(void *context, int64_t time_us, const struct rx_notice *notice)
{
    struct replay_statistics *statistics = context;

    (void)time_us;
    for (size_t i = 0; i < statistics->notice_count; i++) {
        if (statistics->notices[i].kind == notice->kind &&
            statistics->notices[i].slot == notice->slot) {
            return; /* a node that has restarted says it again */
        }
    }
    if (statistics->notice_count < G_N_ELEMENTS(statistics->notices)) {
        g_autofree char *text = notice_text(statistics->setup, notice);

        statistics->notices[statistics->notice_count++] = *notice;
        tell_user("warning: %s", text);
    }
}

void replay_statistics_open_window(struct replay_statistics *statistics)
{
    statistics->frames = 0;
    statistics->own_frames = 0;
    statistics->remote_frames = 0;
    statistics->error_frames = 0;
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        struct input_statistics *own = &statistics->inputs[input];

        own->frames = 0;
        own->invalid = (struct rejections){0};
        own->counter_jumps = 0;
        own->min = NAN;
        own->max = NAN;
        own->longest_gap_us = 0;
    }
}

void replay_statistics_attach(struct replay_statistics *statistics, struct node *node,
                              int64_t from_us)
{
    *statistics = (struct replay_statistics){
        .setup = node->setup, .log_end_us = NEVER_US, .totals.from_us = from_us};
    node_add_observer(node, (struct node_observer){.context = statistics,
                                                   .sampled = take_sample,
                                                   .changed = take_status,
                                                   .noticed = take_notice});
}

void replay_statistics_end(struct replay_statistics *statistics, int64_t time_us)
{
    struct status last = statistics->totals.status;

    totals_take(&statistics->totals, time_us, &last);
}
