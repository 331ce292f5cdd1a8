/* Reaches the signals and messages that no input or output is bound to, for scenarios. */
#pragma once

#include "setup/map/bindings.h"

/* In the user's files, or failing that among the built-in frames that the node sends. */
bool bindings_find_signal(const struct bindings *bindings, const struct node_setup *node,
                          const char *path, struct dbc_place *place, struct problem *problem);
bool bindings_find_message(const struct bindings *bindings, const struct node_setup *node,
                           const char *name, const struct dbc_message **message,
                           struct problem *problem);

/* For watching a message: its filter, cycle and protection, with no signals. It is the table's
 * entry if there is one. Else the cycle is 0 where neither the DBC nor the map gives one. */
struct com_message bindings_describe_message(const struct bindings *bindings,
                                             const struct node_setup *node,
                                             const struct dbc_message *message);

/* Lets the restbus send the signal, in the DBC's unit, from a slot of its own. Asking again gives
 * the same slot. A scheduler that has started needs tx_catch_up afterwards. */
bool bindings_add_signal(struct bindings *bindings, struct node_setup *node, struct dbc_place place,
                         uint8_t *slot, struct problem *problem);
