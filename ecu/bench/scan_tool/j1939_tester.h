/* The scan tool on a J1939 network: it claims a service tool's address, sends requests, and takes
 * what comes to it or to all. It is silent and deaf until it joins. */
#pragma once

#include <glib.h>

#include "core/j1939/claim.h"
#include "core/j1939/tp_receiver.h"

/* J1939-21 gives an ECU 200 ms to answer, and has the requester wait for 1.25 s. */
#define J1939_ANSWER_US (200 * US_PER_MS)
#define J1939_PATIENCE_US TP_T3_US

struct j1939_tester {
    void *storage; /* NULL until it joins */
    struct address_claim claim;
    struct tp_receiver receiver;
    GArray *requests;    /* of struct frame, which wait for an address */
    int64_t deadline_us; /* when j1939_tester_poll next has work */
};

struct heard_group {
    struct group group;
    int64_t started_us;
};

/* Who is told of each group that the ECU sends to the tester. */
struct group_listener {
    void *context;
    void (*take)(void *context, const struct group *group);
};

void j1939_tester_start(struct j1939_tester *tester);
void j1939_tester_free(struct j1939_tester *tester);

/* The first one joins the network. */
void j1939_tester_request(struct j1939_tester *tester, uint32_t pgn, uint8_t destination,
                          int64_t now_us);

/* Takes any frame of another node. Returns whether that is, or completes, a group for the tester.
 * Its data lasts as long as the frame, and until the next call. */
bool j1939_tester_receive(struct j1939_tester *tester, const struct frame *frame, int64_t now_us,
                          struct heard_group *heard);

/* Returns whether *frame is to be sent now. Call it until it returns false. */
bool j1939_tester_poll(struct j1939_tester *tester, int64_t now_us, struct frame *frame);

/* Whether a list of codes is on its way from there. */
bool j1939_tester_awaits_list(const struct j1939_tester *tester, uint8_t source);
