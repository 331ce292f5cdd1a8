/* Whom a J1939 message is from and for: the DBC's placeholders, the map's keys, and the address
 * that the node claims. */
#pragma once

#include "core/node/node_setup.h"
#include "formats/dbc/set.h"
#include "setup/map/map.h"

/* Settles the destination of a message that is being described. `keys` is the section whose
 * j1939_destination counts, if it has one. */
void describe_destination(const struct dbc_set *dbcs, const struct dbc_message *message,
                          const struct map_rule *keys, struct com_message *described);

/* With J1939 on, the node's messages come from its address, and a placeholder stands for that. */
void give_own_address(const struct j1939_setup *j1939, struct com_message *message);

/* The same for the whole table, once the address is known. */
bool settle_j1939_addresses(struct node_setup *node, struct problem *problem);

/* The address where --set gives none. With J1939 off it is only where a DUT is asked for codes. */
uint8_t usual_j1939_address(const struct node_setup *node);
