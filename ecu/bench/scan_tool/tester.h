/* The scan tool's end of a diagnostic exchange: one request at a time, and the reply to it. */
#pragma once

#include "core/diag/isotp.h"
#include "core/diag/server.h"

#define TESTER_PATIENCE_US US_PER_S

enum {
    TESTER_BYTES_MAX = 512, /* of a request, and of a reply */
};

enum tester_state {
    TESTER_UNANSWERED,
    TESTER_WAITING,
    TESTER_ANSWERED,
    TESTER_BROKEN_OFF, /* a reply began, but did not come whole */
};

struct tester {
    const struct diag_setup *setup;
    enum tester_state state;
    struct payload reply; /* until the next request */
    int64_t deadline_us;  /* when tester_poll next has work */

    struct isotp_link isotp;
    uint8_t request_bytes[TESTER_BYTES_MAX];
    uint8_t reply_bytes[TESTER_BYTES_MAX];
    enum addressing addressing;
    bool functional; /* until the request has gone out */
    bool reply_began;
    int64_t asked_us;
    int64_t gives_up_us;
};

void tester_start(struct tester *tester, const struct diag_setup *setup);
void tester_ask(struct tester *tester, enum addressing addressing, bool functional,
                struct payload request, int64_t now_us);

/* Takes any frame. "Response pending" is no reply, but buys the ECU time. */
void tester_receive(struct tester *tester, const struct frame *frame, int64_t now_us);

/* The reply, if there was one and it is positive; or none. */
struct payload tester_positive_reply(const struct tester *tester);

/* Returns whether *frame is to be sent now. Call it until it returns false. */
bool tester_poll(struct tester *tester, int64_t now_us, struct frame *frame);
