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
    known_time_take(&own->known, log_time_at(statistics, time_us), sample.quality == SAMPLE_VALID);
    if (input == INPUT_COOLANT_TEMP && statistics->known_totals.held->len > 0 &&
        known_time_is_settled(&own->known)) {
        known_totals_settle(&statistics->known_totals, own->known.unknown);
    }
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
    if (statistics->inputs[INPUT_COOLANT_TEMP].known.judges_gaps) {
        known_totals_take(&statistics->known_totals, time_us, status);
    }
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
    for (enum input input = 0; input < node->setup->profile.input_count; input++) {
        const struct feed *feed = &node->setup->feeds[input];
        struct known_time *known = &statistics->inputs[input].known;

        *known = known_time_start(from_us, input_stale_us(node->setup, input, 0),
                                  feed->source == SOURCE_SIGNAL && feed->timeout_us == NEVER_US);
        if (feed->source == SOURCE_CONSTANT || feed->source == SOURCE_TRAFFIC) {
            known_time_take(known, (struct log_time){0}, true);
        }
    }
    known_totals_start(&statistics->known_totals, from_us);
    node_add_observer(node, (struct node_observer){.context = statistics,
                                                   .sampled = take_sample,
                                                   .changed = take_status,
                                                   .noticed = take_notice});
}

void replay_statistics_end_log(struct replay_statistics *statistics)
{
    for (enum input input = 0; input < statistics->setup->profile.input_count; input++) {
        known_time_end(&statistics->inputs[input].known,
                       log_time_at(statistics, statistics->log_end_us));
    }
}

void replay_statistics_end(struct replay_statistics *statistics, int64_t time_us)
{
    const struct known_time *coolant = &statistics->inputs[INPUT_COOLANT_TEMP].known;
    struct status last = statistics->totals.status;

    totals_take(&statistics->totals, time_us, &last);
    if (coolant->judges_gaps) {
        known_totals_end(&statistics->known_totals, coolant->unknown, &statistics->totals);
    }
}

void replay_statistics_clear(struct replay_statistics *statistics)
{
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        known_time_clear(&statistics->inputs[input].known);
    }
    known_totals_clear(&statistics->known_totals);
    logged_faults_clear(&statistics->logged_faults);
}

int64_t input_longest_gap_us(const struct replay_statistics *statistics, enum input input)
{
    const struct input_statistics *own = &statistics->inputs[input];
    int64_t last_gap_us = statistics->log_end_us - own->last_us;
    bool has_stopped = span_after(own->known.unknown, own->last_us, &(unsigned){0}) != NULL;

    return later_us(own->frames > 1 ? own->longest_gap_us : 0,
                    own->has_come && has_stopped ? last_gap_us : 0);
}
