#include "host/scenario/rig.h"

#include <math.h>
#include <string.h>

#define CODES_PERIOD_US (100 * US_PER_MS)

enum {
    CODE_LIST_HEADER_BYTES = 3, /* 59 02, and the status bits that the ECU supports */
    CODE_RECORD_BYTES = 4,      /* the code, its failure type, its status */
};

void rig_start(struct rig *rig, const struct node_setup *setup, struct tether *tether)
{
    *rig = (struct rig){.setup = setup, .tether = tether, .codes_due_us = NEVER_US};
    sender_start(&rig->sender, &setup->plan);
    tester_start(&rig->tester, &setup->diag);
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        rig->heard_us[channel] = -1;
    }
}

void rig_send(struct rig *rig, const struct frame *frame, enum delivery delivery)
{
    tether_send(rig->tether, frame, delivery);
    onlooker_see_sent_frame(&rig->onlooker, rig->tether->now_us, frame, &rig->seen);
}

static void note(struct rig *rig, const struct sighting *sighting)
{
    if (memcmp(&rig->seen, sighting, sizeof *sighting) != 0) {
        journal_add_change(&rig->journal, rig->tether->now_us, &rig->seen, sighting);
        rig->seen = *sighting;
        onlooker_see_change(&rig->onlooker, rig->tether->now_us, sighting);
    }
}

static void note_codes(struct rig *rig, dtc_set active_codes, dtc_set stored_codes)
{
    if (active_codes != rig->seen.active_codes || stored_codes != rig->seen.stored_codes) {
        struct sighting sighting = rig->seen;

        sighting.active_codes = active_codes;
        sighting.stored_codes = stored_codes;
        note(rig, &sighting);
    }
}

static void read_outputs(struct rig *rig, size_t channel, const struct frame *frame)
{
    const struct output_message *message = &rig->setup->plan.messages[channel];
    struct id_filter filter = id_filter_exact(message->id, message->extended);

    if (!id_filter_matches(&filter, frame) || frame->length < message->length) {
        return;
    }
    struct sighting sighting = rig->seen;

    for (size_t output = 0; output < OUTPUT_COUNT; output++) {
        if (message->signals[output].length_bits > 0) {
            double value = signal_decode(&message->signals[output], frame->data);

            sighting.outputs[output] = fabs(value) < INT32_MAX ? (int32_t)lrint(value) : INT32_MAX;
        }
    }
    note(rig, &sighting);
    rig->heard_us[channel] = rig->tether->now_us;
}

static dtc_set code_bit(uint32_t obd_code)
{
    for (enum dtc dtc = 0; dtc < DTC_COUNT; dtc++) {
        if (dtc_infos[dtc].obd_code == obd_code) {
            return dtc_bit(dtc);
        }
    }
    return FOREIGN_CODE;
}

static void read_code_list(struct rig *rig, const struct message *reply)
{
    /* "Failed" outlives a key cycle, where "active" ends with it. */
    const unsigned failing_now = DTC_FAILED | DTC_FAILED_THIS_CYCLE;
    bool key_off = rig->sender.values[INPUT_IGNITION] < IGNITION_RUN;
    dtc_set active_codes = 0;
    dtc_set stored_codes = 0;

    if (reply->length % CODE_RECORD_BYTES != CODE_LIST_HEADER_BYTES ||
        read_big_endian(reply->bytes, 2) != 0x5902) {
        return;
    }
    unsigned supported = reply->bytes[2] | DTC_FAILED;

    for (size_t at = CODE_LIST_HEADER_BYTES; at < reply->length; at += CODE_RECORD_BYTES) {
        dtc_set code = code_bit(read_big_endian(reply->bytes + at, 2));
        unsigned status = reply->bytes[at + CODE_RECORD_BYTES - 1];

        active_codes |= !key_off && (~status & failing_now & supported) == 0 ? code : 0;
        stored_codes |= (status & DTC_STORED) != 0 ? code : 0;
    }
    note_codes(rig, active_codes, stored_codes);
    rig->heard_us[CODES_CHANNEL] = rig->tester.asked_us;
}

static void take_frame(struct rig *rig, const struct frame *frame)
{
    for (size_t channel = 0; channel < rig->setup->plan.message_count; channel++) {
        read_outputs(rig, channel, frame);
    }
    tester_receive(&rig->tester, frame, rig->tether->now_us);
    if (rig->asking_for_codes && rig->tester.state == TESTER_ANSWERED) {
        rig->asking_for_codes = false;
        read_code_list(rig, &rig->tester.reply);
    }
}

static void ask_for_codes(struct rig *rig, int64_t now_us)
{
    static const struct message report_by_status = {.bytes = {0x19, 0x02, 0x0F}, .length = 3};

    if (rig->tester.state != TESTER_WAITING) {
        tester_ask(&rig->tester, ADDRESSING_11_BIT, false, &report_by_status, now_us);
        rig->asking_for_codes = true;
    }
    rig->codes_due_us = now_us + CODES_PERIOD_US;
}

static void move_ramp(struct rig *rig, int64_t now_us)
{
    const struct step *step = rig->ramp.step;
    double share = fmin(1, (double)(now_us - rig->ramp.start_us) / (double)step->duration_us);

    for (size_t i = 0; i < step->assignment_count; i++) {
        enum input input = step->assignments[i].which;
        double start = rig->ramp.start_values[input];

        sender_update(&rig->sender, input, start + (step->assignments[i].value - start) * share,
                      now_us);
    }
}

static void do_due_work(struct rig *rig)
{
    int64_t now_us = rig->tether->now_us;
    struct frame frame;

    while (rig->driving && rig->feed.due_us <= now_us) {
        car_feed_step(&rig->feed, rig->seen.outputs);
    }
    if (rig->ramp.step != NULL) {
        move_ramp(rig, now_us);
    }
    while (sender_poll(&rig->sender, now_us, &frame)) {
        rig_send(rig, &frame, DELIVER_NEWEST);
    }
    if (rig->codes_due_us <= now_us) {
        ask_for_codes(rig, now_us);
    }
    while (tester_poll(&rig->tester, now_us, &frame)) {
        rig_send(rig, &frame, DELIVER_IN_ORDER);
    }
}

static int64_t work_due_us(const struct rig *rig)
{
    int64_t due_us = earlier_us(rig->sender.deadline_us, rig->tester.deadline_us);

    return earlier_us(earlier_us(due_us, rig->codes_due_us),
                      rig->driving ? rig->feed.due_us : NEVER_US);
}

bool rig_step(struct rig *rig, int64_t until_us)
{
    struct tether *tether = rig->tether;
    int64_t due_us = work_due_us(rig);
    const struct frame *frame = tether_receive(tether, earlier_us(due_us, until_us));
    bool more = true;

    if (frame != NULL) {
        take_frame(rig, frame);
    } else if (due_us <= tether->now_us) {
        do_due_work(rig);
    } else {
        more = tether->now_us < until_us;
    }
    if (tether->node != NULL) {
        note_codes(rig, tether->node->control.status.active_codes,
                   tether->node->control.status.stored_codes);
    }
    return more;
}

void rig_run_until(struct rig *rig, int64_t until_us)
{
    while (rig_step(rig, until_us)) {
    }
}

static void await_tester(struct rig *rig)
{
    while (rig->tester.state == TESTER_WAITING) {
        rig_step(rig, NEVER_US);
    }
}

void rig_ask(struct rig *rig, enum addressing addressing, bool functional,
             const struct message *request)
{
    await_tester(rig);
    rig->asking_for_codes = false;
    tester_ask(&rig->tester, addressing, functional, request, rig->tether->now_us);
    await_tester(rig);
}
