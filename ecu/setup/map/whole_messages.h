/* What follows, once inputs and outputs are bound, from sending a node's messages whole. */
#pragma once

#include "setup/map/binding_types.h"

/* Gives the restbus the messages of its peers. */
bool add_peer_messages(const struct bindings *bindings, struct node_setup *node,
                       struct problem *problem);

/* Makes each input in a message that the node sends its own sensor, which goes out in that message.
 * Fails where the map or the options ask for frames that cannot come. */
bool finish_messages(const struct bindings *bindings, const struct binding_request *request,
                     struct node_setup *node, struct problem *problem);

/* The nodes' messages that are left out for want of a cycle. The caller frees the array. */
GPtrArray *messages_without_cycle(const struct bindings *bindings, const struct node_setup *node);
