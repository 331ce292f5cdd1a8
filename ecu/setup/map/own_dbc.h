/* Binding by name, for DBC files that declare our node: the built-in one, and edited copies. */
#pragma once

#include "setup/map/bindings.h"

/* Adds the built-in file to the set. */
bool load_own_dbc(struct dbc_set *dbcs, struct problem *problem);

bool declares_own_node(const struct dbc *dbc);

/* The node is its sender. */
bool is_own_output(const struct dbc_message *message);

/* Leaves the place empty if no such file has a signal of the input's name. */
bool find_own_input(const struct dbc_set *dbcs, enum input input, struct dbc_place *place,
                    struct problem *problem);

/* Fails on a signal that the node is said to receive, but that nothing binds: most likely a slip
 * of the pen. `chosen` has the signals that a map or an option named. */
bool check_own_inputs(const struct dbc *dbc, const struct dbc_place chosen[INPUT_COUNT],
                      struct problem *problem);

/* Adds the messages that the node sends to the plan. */
bool bind_own_outputs(const struct dbc_set *dbcs, struct bindings *bindings,
                      struct frame_plan *plan, struct problem *problem);
