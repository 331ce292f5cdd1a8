/* Everything that a node needs before it starts, loaded and checked from the shared options. */
#pragma once

#include "core/node/node.h"
#include "setup/map/bindings.h"
#include "setup/map/clashes.h"
#include "setup/settings.h"

/* All zeroes asks for the default profile on the built-in DBC. */
struct setup_request {
    const char *profile;
    struct text_list settings; /* KEY=VALUE */
    struct binding_request binding;
    struct text_list faults; /* PART=FAULT */
    bool is_live;            /* the node will run on a bus, with a fan that may be real */
    bool no_timeouts;
    bool no_diag;
    bool xcp;
};

struct setup {
    struct node_setup node;
    struct vehicle vehicle;
    struct bindings bindings;
    struct settings settings;
    struct fault_list faults; /* those of --fault */
};

/* Returns NULL after a problem. Nothing changes a setup once a run has it. A run that must add the
 * rows of a fault memory's foreign codes takes a copy of the struct, which shares all else. */
struct setup *setup_load(const struct setup_request *request, struct problem *problem);
void setup_free(struct setup *setup);
