/* Drafts the sections with which we send all of a node's messages, as a log of the car has them. */
#pragma once

#include <stdio.h>

#include "core/diag/server.h"
#include "formats/dbc/set.h"
#include "setup/map/evidence.h"

struct node_draft {
    const struct dbc_set *dbcs;
    const struct diag_setup *diag;
    const struct log_evidence *evidence; /* with its traffic */
    const char *nodes;                   /* the DBC says which messages are theirs, or else... */
    const struct traffic *without;       /* ...they are those that this log lacks */
};

/* Adds each message that got a section to `drafted`. Returns how many of them are sent. */
size_t draft_node(FILE *stream, const struct node_draft *draft, GHashTable *drafted);
