/* What bindings.h is asked, and what it works out. Its parts share these. */
#pragma once

#include "base/list.h"
#include "base/problem.h"
#include "core/node/node.h"
#include "formats/log/tables/table_column.h"
#include "setup/map/output_signal.h"
#include "setup/map/senders.h"
#include "setup/profile/vehicle.h"

struct binding_request {
    struct text_list dbc_files;
    const char *map;          /* NAME or FILE; may be NULL */
    struct text_list inputs;  /* INPUT=MESSAGE.SIGNAL, INPUT=NUMBER, Ignition=traffic */
    struct text_list outputs; /* MESSAGE.SIGNAL=SOURCE */
    struct text_list nodes;   /* of the DBC, whose messages the node sends */
    bool nodes_are_peers;     /* the restbus sends them instead */
    bool is_for_steps;        /* which may send a message that is bound to nothing */
    bool may_lack_coolant;    /* for a caller that only looks, and starts no node */
    bool is_for_draft;        /* which will give the messages their bytes */
    bool from_table;          /* the inputs come from the columns of a table of values */
};

struct bindings {
    char input_names[INPUTS_MAX][160]; /* what feeds each, for people: "MESSAGE.SIGNAL" */
    const char *compare;               /* the map's word on which signal is the real fan; or NULL */
    struct dbc_set dbcs;
    struct dbc_set builtin; /* fanecu.dbc, which has the node's frames if `dbcs` lacks them */
    struct map map;
    struct senders senders;
    struct dbc_place input_places[INPUTS_MAX]; /* empty for an input with no signal */
    struct table_column columns[INPUTS_MAX];   /* under from_table, what is to feed each input */
    GArray *outputs;                           /* of struct output_binding */
    GArray *message_rules;                     /* of struct message_rule */
};
