/* Makes the rows on which the node sends a value in one of the user's signals. */
#pragma once

#include "core/node/node.h"
#include "setup/map/signal_row.h"

struct output_binding {
    struct dbc_place place; /* free of flaws */
    char *name;             /* "MESSAGE.SIGNAL" */
    char *source;           /* an output, an input, "reasons", a number or a value table's name */
    const struct map_rule *rule;
    char *origin; /* for errors: "car.ini:12", or the option */
};

/* Adds rows to the message, for each page that has the signal. The node's inputs are bound. */
bool bind_output_signal(const struct output_binding *output, const char *map_name,
                        const struct node_setup *node, struct com_message *message,
                        struct problem *problem);

/* Fails if some frame of the message would need the same bits for something else. */
bool check_bits_are_free(const struct com_message *message, const struct com_signal *row,
                         struct problem *problem);

/* Gives the multiplexed signals that ride on the message's pages their start values. */
void add_start_values(const struct dbc_message *dbc_message, struct com_message *message);
