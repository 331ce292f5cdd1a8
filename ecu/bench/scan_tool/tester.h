/* The scan tool's end of a diagnostic exchange: one request at a time, and the reply to it. It
 * shares the bus with other testers: it passes over their replies, and asks again if one of them
 * cuts its own short, or if the ECU is busy. */
#pragma once

#include "core/diag/isotp.h"
#include "core/diag/server.h"

#define TESTER_PATIENCE_US US_PER_S

enum {
    TESTER_BYTES_MAX = ISOTP_BYTES_MAX, /* of a request, and of a reply */
};

enum tester_state {
    TESTER_UNANSWERED,
    TESTER_WAITING,
    TESTER_ANSWERED,
    TESTER_BROKEN_OFF, /* a reply began, but did not come whole */
};

struct question {
    enum addressing addressing;
    bool functional;
    struct payload request;
    bool takes_busy; /* NRC 21 is the reply, and no reason to ask again */
};

struct tester {
    struct diag_ids ids[ADDRESSING_COUNT]; /* the caller may change them between requests */
    enum tester_state state;
    struct payload reply;     /* until the next request */
    uint32_t other_responder; /* the lowest other ID that has answered it; 0 for none */
    int64_t asked_us;
    int64_t deadline_us; /* when tester_poll next has work */

    struct question question;
    struct isotp_link isotp;
    bool is_opening;           /* the request has yet to go out */
    bool asks_again;           /* in place of giving up */
    unsigned repeats;          /* so far */
    enum tester_state verdict; /* if it gives up now */
    int64_t gives_up_us;
    int64_t other_tester_us; /* when one was last heard */
    uint8_t request_bytes[TESTER_BYTES_MAX];
    uint8_t reply_bytes[TESTER_BYTES_MAX];
    uint8_t stray_bytes[FRAME_FD_BYTES];
};

void tester_start(struct tester *tester, const struct diag_setup *setup);
void tester_ask(struct tester *tester, struct question question, int64_t now_us);

/* Takes any frame of another node. "Response pending" is no reply, but buys the ECU time. A reply
 * that does not fit the request counts only if no better comes, and no other tester is about. */
void tester_receive(struct tester *tester, const struct frame *frame, int64_t now_us);

/* The reply, if there was one and it is positive; or none. */
struct payload tester_positive_reply(const struct tester *tester);

/* Returns whether *frame is to be sent now. Call it until it returns false. */
bool tester_poll(struct tester *tester, int64_t now_us, struct frame *frame);
