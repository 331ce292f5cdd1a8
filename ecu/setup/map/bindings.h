/* Works out, from DBC files, a map and --input options, where each signal is on the bus. */
#pragma once

#include "base/list.h"
#include "base/problem.h"
#include "core/node/node.h"
#include "formats/dbc/set.h"

struct binding_request {
    struct text_list dbc_files;
    const char *map;         /* NAME or FILE; may be NULL */
    struct text_list inputs; /* INPUT=MESSAGE.SIGNAL, INPUT=NUMBER, Ignition=traffic */
    bool may_lack_coolant;   /* for a caller that only looks, and starts no node */
};

struct bindings {
    char input_names[INPUTS_MAX][160]; /* what feeds each, for people: "MESSAGE.SIGNAL" */
    bool map_turns_diag_off;
    struct dbc_set dbcs;
};

/* Fills in the table and the feeds of a setup that has its profile. Free both after a problem
 * too. */
bool bindings_load(const struct binding_request *request, struct bindings *bindings,
                   struct node_setup *node, struct problem *problem);
void bindings_free(struct bindings *bindings, struct node_setup *node);

/* Once the timeouts are final: gives each message of the restbus a cycle that meets them. */
void fit_restbus_cycles(struct node_setup *node);

/* Before sending on a bus: fails if a DBC file has another use for an ID that the node sends. */
bool bindings_check_sent_ids(const struct bindings *bindings, const struct node_setup *setup,
                             struct problem *problem);
