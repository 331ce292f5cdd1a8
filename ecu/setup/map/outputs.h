/* Decides which messages the node sends: those of the user's that an output is bound to or that
 * it plays whole, and its own. */
#pragma once

#include "base/list.h"
#include "setup/map/output_signal.h"
#include "setup/map/senders.h"

struct output_request {
    const struct dbc_set *dbcs;
    const struct dbc_set *builtin; /* for the node's frames, where `dbcs` has none */
    const struct map *map;
    const GArray *message_rules;
    struct text_list options; /* MESSAGE.SIGNAL=SOURCE */
    const struct senders *senders;
};

/* Of struct output_binding; it owns their texts. */
GArray *output_bindings_new(void);

/* Lists the map's bindings and the options', and gives the table the node's messages, with the rows
 * that bind by name. The table is still empty. */
bool outputs_choose(const struct output_request *request, GArray *outputs,
                    struct message_table *table, struct problem *problem);

/* Once the inputs are bound: adds the rows of that list. */
bool outputs_bind(const struct output_request *request, const GArray *outputs,
                  struct node_setup *node, struct problem *problem);
