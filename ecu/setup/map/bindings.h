/* Works out, from DBC files, a map, and --input and --output options, where each signal is on the
 * bus. */
#pragma once

#include "setup/map/binding_types.h"

/* Fills in the table and the feeds of a setup that has its profile. Free both after a problem
 * too. */
bool bindings_load(const struct binding_request *request, const struct vehicle *vehicle,
                   struct bindings *bindings, struct node_setup *node, struct problem *problem);
void bindings_free(struct bindings *bindings, struct node_setup *node);

/* Once the timeouts are final: gives each message of the restbus a cycle that meets them. */
void fit_restbus_cycles(struct node_setup *node);
