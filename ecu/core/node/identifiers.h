/* Which CAN identifiers a node uses, so that a shell can filter a bus or a log for it. */
#pragma once

#include "core/node/node.h"

struct id_list {
    struct id_filter filters[NODE_FILTERS_MAX];
    uint8_t count;
};

/* Inputs and the protocols' requests. No other frame matters, unless it hears all traffic. */
struct id_list node_received_ids(const struct node_setup *setup);

/* Output messages and the protocols' replies. */
struct id_list node_sent_ids(const struct node_setup *setup);

bool id_list_matches(const struct id_list *list, const struct frame *frame);
