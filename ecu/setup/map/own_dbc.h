/* Binding by name, for DBC files that declare our node: the built-in one, and edited copies. */
#pragma once

#include "core/node/node.h"
#include "formats/dbc/set.h"

enum {
    OWN_MESSAGES_MAX = 8,
};

/* Adds the built-in file to the set. */
bool load_own_dbc(struct dbc_set *dbcs, struct problem *problem);

bool declares_own_node(const struct dbc *dbc);

/* The node is its sender. */
bool is_own_output(const struct dbc_message *message);

/* Leaves the place empty if no such file has a signal of the input's name. */
bool find_own_input(const struct dbc_set *dbcs, const char *name, struct dbc_place *place,
                    struct problem *problem);

/* Fails on a signal that the node is said to receive, but that nothing binds: most likely a slip
 * of the pen. `chosen` has the signals that a map or an option named. */
bool check_own_inputs(const struct dbc *dbc, const struct profile *profile,
                      const struct dbc_place chosen[INPUTS_MAX], struct problem *problem);

/* Adds the messages that the node sends to the table. */
bool bind_own_outputs(const struct dbc_set *dbcs, struct message_table *table,
                      struct problem *problem);
