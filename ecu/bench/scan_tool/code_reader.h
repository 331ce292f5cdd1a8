/* Asks a DUT for its codes, over and over, and shows them to the bench's monitor. It asks by UDS.
 * While that gets no answer it tries OBD-II and J1939 too, and keeps to the one that the DUT has.
 */
#pragma once

#include "bench/member.h"
#include "bench/scan_tool/j1939_tester.h"

/* How often it asks, while the codes are wanted. */
#define CODES_PERIOD_US (100 * US_PER_MS)

enum code_protocol {
    CODES_BY_ANY, /* none has answered yet */
    CODES_BY_UDS,
    CODES_BY_OBD, /* which has no "active": a pending code counts as that */
    CODES_BY_J1939,
};

struct code_reader {
    enum code_protocol protocol;
    int64_t due_us;  /* of its next round; NEVER_US while nobody wants the codes */
    bool has_tester; /* the tester's question is the reader's */

    int64_t probe_due_us;
    int64_t alive_us; /* when the DUT first answered by another protocol; else NEVER_US */
    bool refuses_uds;
    bool may_be_j1939; /* so that no J1939 frame goes onto a car's bus */
    bool sends_dm1;    /* which tells more than OBD-II does */

    /* Of the round under way. */
    dtc_set listed_codes;
    int64_t listed_us; /* NEVER_US while it has no such list */
    bool wants_dm2;
};

void code_reader_start(struct code_reader *reader, const struct node_setup *setup);

/* Whether the setup lets a DUT be asked at all. */
static inline bool codes_can_be_read(const struct node_setup *setup)
{
    return setup->diag.enabled || setup->j1939.enabled;
}

int64_t code_reader_deadline_us(const struct code_reader *reader);
void code_reader_work(struct bench *bench);

/* After the testers have had a frame of the DUT's. `heard` is NULL unless that gave a group. */
void code_reader_receive(struct bench *bench, const struct frame *frame,
                         const struct heard_group *heard);

/* Whether the reply says that the ECU has no such service at all. */
bool lacks_service(struct payload reply);

/* When the tester's exchange has ended. */
void code_reader_take_reply(struct bench *bench);
