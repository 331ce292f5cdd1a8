#include "bench/scan_tool/tester.h"

#include <string.h>

#include "bench/scan_tool/reply_match.h"
#include "core/diag/obd_ids.h"

#define PENDING_PATIENCE_US (5 * US_PER_S) /* P2* */
#define LONGEST_EXCHANGE_US (60 * US_PER_S)

/* ISO 15765-4 has a busy ECU asked again after 200 ms. This is a little more, and no multiple of
 * the rate at which a logger is likely to poll. */
#define REPEAT_AFTER_US (203 * US_PER_MS)

enum {
    REPEATS_MAX = 15,
    FLOW_CONTROL_TYPE = 3,
};

void tester_start(struct tester *tester, const struct diag_setup *setup)
{
    *tester = (struct tester){.deadline_us = NEVER_US, .other_tester_us = -NEVER_US};
    memcpy(tester->ids, setup->ids, sizeof tester->ids);
}

static bool is_extended(const struct tester *tester)
{
    return tester->question.addressing == ADDRESSING_29_BIT;
}

static void be_patient(struct tester *tester, int64_t now_us, int64_t patience_us)
{
    if (now_us < tester->asked_us + LONGEST_EXCHANGE_US) {
        tester->gives_up_us = now_us + patience_us;
        tester->asks_again = false;
    }
}

static void ask_again_soon(struct tester *tester, int64_t now_us)
{
    if (!tester->asks_again && tester->repeats < REPEATS_MAX) {
        tester->gives_up_us = now_us + REPEAT_AFTER_US;
        tester->asks_again = true;
    }
}

static void send_request(struct tester *tester, int64_t now_us)
{
    isotp_start(&tester->isotp, tester->reply_bytes, TESTER_BYTES_MAX);
    isotp_send(&tester->isotp, tester->question.request);
    tester->is_opening = true;
    tester->asks_again = false;
    tester->gives_up_us = now_us + TESTER_PATIENCE_US;
}

void tester_ask(struct tester *tester, struct question question, int64_t now_us)
{
    question.request.bytes =
        memcpy(tester->request_bytes, question.request.bytes, question.request.length);
    tester->question = question;
    tester->state = TESTER_WAITING;
    tester->verdict = TESTER_UNANSWERED;
    tester->reply = (struct payload){0};
    tester->other_responder = 0;
    tester->repeats = 0;
    tester->asked_us = tester->deadline_us = now_us;
    send_request(tester, now_us);
}

static void keep_reply(struct tester *tester, uint8_t *bytes, struct payload reply)
{
    tester->reply = (struct payload){memmove(bytes, reply.bytes, reply.length), reply.length};
    tester->verdict = TESTER_ANSWERED;
}

static void end_exchange(struct tester *tester)
{
    tester->state = tester->verdict;
    tester->deadline_us = NEVER_US;
}

static bool has_nrc(struct payload reply, uint8_t nrc)
{
    return reply.length == 3 && reply.bytes[0] == NEGATIVE_RESPONSE && reply.bytes[2] == nrc;
}

static void take_own_frame(struct tester *tester, const struct frame *frame, int64_t now_us)
{
    struct payload reply = isotp_receive(&tester->isotp, frame, now_us);

    if (has_nrc(reply, RESPONSE_PENDING)) {
        tester->verdict = TESTER_BROKEN_OFF;
        be_patient(tester, now_us, PENDING_PATIENCE_US);
    } else if (reply.length != 0) {
        keep_reply(tester, tester->reply_bytes, reply);
        if (has_nrc(reply, BUSY_REPEAT_REQUEST) && !tester->question.takes_busy &&
            tester->repeats < REPEATS_MAX) {
            ask_again_soon(tester, now_us);
        } else {
            end_exchange(tester);
        }
    } else {
        if (isotp_read_opening(frame).length != 0) {
            tester->verdict = TESTER_BROKEN_OFF;
        }
        be_patient(tester, now_us, TESTER_PATIENCE_US);
    }
}

/* An ECU has one connection, so a reply to someone else may be the end of ours. */
static void take_stray_frame(struct tester *tester, const struct frame *frame, int64_t now_us)
{
    struct payload single = isotp_read_single(frame);

    if (tester->isotp.receiver.missing_bytes != 0) {
        ask_again_soon(tester, now_us);
        if (single.length == 0) {
            /* The consecutive frames that follow are not ours. */
            isotp_start(&tester->isotp, tester->reply_bytes, TESTER_BYTES_MAX);
        }
    } else if (tester->verdict == TESTER_UNANSWERED && frame->data[0] >> 4 != FLOW_CONTROL_TYPE &&
               now_us > tester->other_tester_us + PENDING_PATIENCE_US) {
        keep_reply(tester, tester->stray_bytes, single);
        tester->verdict = single.length != 0 ? TESTER_ANSWERED : TESTER_BROKEN_OFF;
    }
}

static void note_others(struct tester *tester, const struct frame *frame, int64_t now_us)
{
    const struct diag_ids *ids =
        &tester->ids[frame->extended ? ADDRESSING_29_BIT : ADDRESSING_11_BIT];
    struct payload start = isotp_read_opening(frame);

    if (frame->id == ids->request || frame->id == ids->functional) {
        tester->other_tester_us = now_us;
    } else if (tester->state == TESTER_WAITING && tester->question.functional &&
               frame->extended == is_extended(tester) &&
               is_obd_reply_id(frame->id, frame->extended) && start.length != 0 &&
               start.bytes[0] != NEGATIVE_RESPONSE &&
               reply_answers(tester->question.request, start) &&
               (tester->other_responder == 0 || frame->id < tester->other_responder)) {
        tester->other_responder = frame->id;
    }
}

void tester_receive(struct tester *tester, const struct frame *frame, int64_t now_us)
{
    if (frame->type != FRAME_DATA || frame->length == 0) {
        return;
    }
    if (frame->id != tester->ids[tester->question.addressing].reply ||
        frame->extended != is_extended(tester)) {
        note_others(tester, frame, now_us);
    } else if (tester->state == TESTER_WAITING) {
        struct payload start = isotp_read_opening(frame);

        tester->deadline_us = now_us;
        if (start.length != 0 ? reply_answers(tester->question.request, start)
                              : isotp_is_busy(&tester->isotp)) {
            take_own_frame(tester, frame, now_us);
        } else {
            take_stray_frame(tester, frame, now_us);
        }
    }
}

struct payload tester_positive_reply(const struct tester *tester)
{
    return tester->state == TESTER_ANSWERED && tester->reply.bytes[0] != NEGATIVE_RESPONSE &&
                   reply_answers(tester->question.request, tester->reply)
               ? tester->reply
               : (struct payload){0};
}

bool tester_poll(struct tester *tester, int64_t now_us, struct frame *frame)
{
    const struct diag_ids *ids = &tester->ids[tester->question.addressing];
    struct instant instant = instant_at(now_us);

    if (now_us < tester->deadline_us) {
        return false;
    }
    if (tester->asks_again && now_us >= tester->gives_up_us) {
        tester->repeats++;
        send_request(tester, now_us);
    }
    /* Flow control goes to the one ECU that answers. */
    *frame = (struct frame){
        .id = tester->question.functional && tester->is_opening ? ids->functional : ids->request,
        .extended = is_extended(tester)};
    if (isotp_poll(&tester->isotp, &instant, frame)) {
        tester->is_opening = false;
        if (!tester->asks_again) {
            be_patient(tester, now_us, TESTER_PATIENCE_US);
        }
        return true;
    }
    if (has_come(&instant, tester->gives_up_us)) {
        end_exchange(tester);
    } else {
        tester->deadline_us = instant.wake_us;
    }
    return false;
}
