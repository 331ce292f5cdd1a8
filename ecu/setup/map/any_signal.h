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

/* A signal as the restbus would send it, in the DBC's unit, and its message with no signals. */
struct settable {
    struct dbc_place place;
    struct com_message message;
    struct com_signal row;
    size_t own_message; /* if `message` stays inside, the place of the one that the node sends */
};

bool bindings_find_settable(const struct bindings *bindings, const struct node_setup *node,
                            const char *path, struct settable *settable, struct problem *problem);

/* Returns its new slot. The table must have room, and its scheduler needs tx_catch_up. */
size_t table_add_settable(struct message_table *table, const struct settable *settable);

/* Whether `other` is on the page of the message that `row` selects; and in its bits there. */
bool row_rides_with(const struct com_message *message, const struct com_signal *row,
                    const struct com_signal *other);
bool rows_share_bits(const struct com_message *message, const struct com_signal *row,
                     const struct com_signal *other);
