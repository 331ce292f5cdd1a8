/* What stands in the way of sending on a real bus, though a replay would not mind. */
#pragma once

#include "setup/map/bindings.h"

/* Fails if a DBC file has another use for an ID that the node sends. */
bool bindings_check_sent_ids(const struct bindings *bindings, const struct node_setup *setup,
                             struct problem *problem);

/* Of each input whose message the node sends itself. */
void tell_of_own_sensors(const struct bindings *bindings, const struct node_setup *node);

/* Turns diagnostics off where we stand in for one node, and the DBC gives their ID to another. */
void leave_diagnostics_to_their_node(const struct bindings *bindings, struct node_setup *setup);
