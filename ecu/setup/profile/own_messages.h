/* How a profile's own inputs reach the node where no DBC file, map or option feeds them. */
#pragma once

#include "core/node/node.h"
#include "formats/dbc/set.h"
#include "setup/profile/vehicle.h"

/* If the profile gives the input an ID, adds a message for it to the set, and fills in its place.
 */
bool declare_own_message(const struct vehicle *vehicle, const struct node_setup *node,
                         enum input input, struct dbc_set *dbcs, struct dbc_place *place,
                         struct problem *problem);

bool check_own_inputs_fed(const struct vehicle *vehicle, const struct node_setup *node,
                          struct problem *problem);
