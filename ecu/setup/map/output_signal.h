/* Makes the rows on which the node sends a value in one of the user's signals. */
#pragma once

#include "setup/map/output_writer.h"

/* Adds rows to the message, for each page that has the signal. The node's inputs are bound. */
bool bind_output_signal(const struct output_binding *output, const char *map_name,
                        const struct node_setup *node, struct com_message *message,
                        struct problem *problem);
