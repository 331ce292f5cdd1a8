#include "bench/scan_tool/tester.h"

#include <string.h>

#define PENDING_PATIENCE_US (5 * US_PER_S) /* P2* */
#define LONGEST_EXCHANGE_US (60 * US_PER_S)

enum {
    FLOW_CONTROL_TYPE = 3,
    RESPONSE_PENDING = 0x78,
};

void tester_start(struct tester *tester, const struct diag_setup *setup)
{
    *tester = (struct tester){.setup = setup, .deadline_us = NEVER_US};
}

static void be_patient(struct tester *tester, int64_t now_us, int64_t patience_us)
{
    if (now_us < tester->asked_us + LONGEST_EXCHANGE_US) {
        tester->gives_up_us = now_us + patience_us;
    }
}

void tester_ask(struct tester *tester, enum addressing addressing, bool functional,
                struct payload request, int64_t now_us)
{
    *tester = (struct tester){.setup = tester->setup,
                              .state = TESTER_WAITING,
                              .deadline_us = now_us,
                              .addressing = addressing,
                              .functional = functional,
                              .asked_us = now_us,
                              .gives_up_us = now_us + TESTER_PATIENCE_US};
    memcpy(tester->request_bytes, request.bytes, request.length);
    isotp_start(&tester->isotp, tester->reply_bytes, TESTER_BYTES_MAX);
    isotp_send(&tester->isotp, (struct payload){tester->request_bytes, request.length});
}

static bool is_pending(struct payload reply)
{
    return reply.length == 3 && reply.bytes[0] == NEGATIVE_RESPONSE &&
           reply.bytes[2] == RESPONSE_PENDING;
}

void tester_receive(struct tester *tester, const struct frame *frame, int64_t now_us)
{
    struct id_filter replies = id_filter_exact(tester->setup->ids[tester->addressing].reply,
                                               tester->addressing == ADDRESSING_29_BIT);

    if (tester->state != TESTER_WAITING || !id_filter_matches(&replies, frame)) {
        return;
    }
    struct payload reply = isotp_receive(&tester->isotp, frame, now_us);

    if (reply.length != 0 && !is_pending(reply)) {
        tester->state = TESTER_ANSWERED;
        tester->reply =
            (struct payload){memmove(tester->reply_bytes, reply.bytes, reply.length), reply.length};
        tester->deadline_us = NEVER_US;
        return;
    }
    tester->reply_began |= frame->length > 0 && frame->data[0] >> 4 != FLOW_CONTROL_TYPE;
    tester->deadline_us = now_us;
    be_patient(tester, now_us, reply.length != 0 ? PENDING_PATIENCE_US : TESTER_PATIENCE_US);
}

struct payload tester_positive_reply(const struct tester *tester)
{
    return tester->state == TESTER_ANSWERED &&
                   tester->reply.bytes[0] == (tester->request_bytes[0] | POSITIVE_RESPONSE)
               ? tester->reply
               : (struct payload){0};
}

bool tester_poll(struct tester *tester, int64_t now_us, struct frame *frame)
{
    const struct diag_ids *ids = &tester->setup->ids[tester->addressing];
    struct instant instant = instant_at(now_us);

    if (now_us < tester->deadline_us) {
        return false;
    }
    *frame = (struct frame){.id = tester->functional ? ids->functional : ids->request,
                            .extended = tester->addressing == ADDRESSING_29_BIT};
    if (isotp_poll(&tester->isotp, &instant, frame)) {
        tester->functional = false; /* flow control goes to the one ECU that answers */
        be_patient(tester, now_us, TESTER_PATIENCE_US);
        return true;
    }
    if (has_come(&instant, tester->gives_up_us)) {
        tester->state = tester->reply_began ? TESTER_BROKEN_OFF : TESTER_UNANSWERED;
        instant.wake_us = NEVER_US;
    }
    tester->deadline_us = instant.wake_us;
    return false;
}
