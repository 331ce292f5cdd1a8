/* Which CAN identifiers a node uses, so that a shell can filter a bus or a log for it. */
#pragma once

#include "core/node/node.h"

/* Some filters, and all that the node sends of a table. */
struct id_list {
    struct id_filter filters[INPUTS_MAX + 2 * PROTOCOL_IDS_MAX]; /* J1939 has most, by far */
    uint8_t count;
    const struct message_table *table; /* or NULL */
};

/* Inputs and the protocols' requests. No other frame matters, unless it hears all traffic. */
struct id_list node_received_ids(const struct node_setup *setup);

/* Output messages and the protocols' replies. */
struct id_list node_sent_ids(const struct node_setup *setup);

/* Writes out the whole list, unless `filters` is NULL, and returns its length. */
size_t id_list_expand(const struct id_list *list, struct id_filter *filters);

/* How many of its entries match. */
size_t id_list_uses(const struct id_list *list, const struct frame *frame);
bool id_list_matches(const struct id_list *list, const struct frame *frame);

/* Such a frame may have one of the node's IDs, and yet is not the node's. */
bool is_rival_claim(const struct node_setup *setup, const struct frame *frame);
