/* What the bench has found out about how a DUT gives its codes, and where its asking stands. */
#pragma once

#include "core/node/node_setup.h"

/* How often a DUT is asked, while its codes are wanted. */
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

/* Whether the setup lets a DUT be asked at all. */
static inline bool codes_can_be_read(const struct node_setup *setup)
{
    return setup->diag.enabled || setup->j1939.enabled;
}
