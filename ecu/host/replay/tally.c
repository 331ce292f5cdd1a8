#include "host/replay/tally.h"

#include <math.h>

enum dtc code_for_lost(enum input input)
{
    static const enum dtc codes[WATCHED_INPUT_COUNT] = {
        [INPUT_COOLANT_TEMP] = DTC_U0100,
        [INPUT_AC_REQUEST] = DTC_U0164,
        [INPUT_VEHICLE_SPEED] = DTC_U0121,
        [INPUT_AC_PRESSURE] = DTC_P0530,
    };

    return codes[input];
}

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct tally *tally = context;
    struct input_tally *own = &tally->inputs[input];

    if (tally->setup->plan.inputs[input].source != SOURCE_SIGNAL) {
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

static void note_if_lost(struct tally *tally, enum input input, int64_t time_us)
{
    struct input_tally *own = &tally->inputs[input];

    /* The code for pressure also stands for an invalid value. */
    if (own->frames > 0 && time_us - own->last_us < tally->setup->plan.inputs[input].timeout_us) {
        return;
    }
    if (time_us > tally->log_end_us) {
        own->lost_after_the_end = true;
        return;
    }
    own->lost = true;
    own->lost_before_first_frame |= own->frames == 0;
    own->lost_with_all_traffic |= time_us - tally->traffic_us >= KEY_OFF_SILENCE_US;
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct tally *tally = context;
    dtc_set new_codes = status->active_codes & ~tally->totals.status.active_codes;

    for (unsigned input = 0; input < WATCHED_INPUT_COUNT; input++) {
        if ((new_codes & dtc_bit(code_for_lost(input))) != 0) {
            note_if_lost(tally, input, time_us);
        }
    }
    totals_take(&tally->totals, time_us, status);
}

void tally_attach(struct tally *tally, struct node *node)
{
    *tally = (struct tally){.setup = node->setup, .log_end_us = NEVER_US};
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        tally->inputs[input].min = NAN;
        tally->inputs[input].max = NAN;
    }
    node_add_observer(node, (struct node_observer){
                                .context = tally, .sampled = take_sample, .changed = take_status});
}

void tally_end(struct tally *tally, int64_t time_us)
{
    struct status last = tally->totals.status;

    totals_take(&tally->totals, time_us, &last);
}
