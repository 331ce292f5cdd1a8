/* One signal that the node is to send, and the values that it can hold. */
#pragma once

#include "base/names.h"
#include "core/node/node.h"
#include "setup/map/signal_row.h"

struct output_binding {
    struct dbc_place place; /* free of flaws */
    char *name;             /* "MESSAGE.SIGNAL" */
    char *source;           /* an output, an input, "reasons", a number or a value table's name */
    const struct map_rule *rule;
    char *origin; /* for errors: "car.ini:12", or the option */
};

/* What a signal is to carry. */
struct output_source {
    const char *name;
    uint16_t slot;
    enum quantity quantity;
    bool is_state;
    bool is_output; /* it is a whole number, and always has a value */
    double min;
    double max;
};

struct output_writer {
    const struct output_binding *output;
    struct signal_binding binding;
    struct com_message *message;
    struct problem *problem;
};

/* Puts the binding's line or option before a problem that is already set. */
bool fail_in_origin(const struct output_writer *writer);

/* What both its bits and its range allow. */
void row_reach(const struct com_signal *row, double *low, double *high);

/* Within its bits and its range: exactly, or else to within half of its step. */
bool row_holds(const struct com_signal *row, double value, bool exactly);

bool fail_to_hold(const struct output_writer *writer, const struct com_signal *row, double value);

/* By a name in the signal's value table. */
bool find_described(const struct dbc_signal *signal, struct nearest *nearest, uint64_t *raw);

bool starts_like_number(const char *text);

/* A number in the signal's own unit or in one that converts to it, or a name in its value table.
 * `row` is in the signal's own unit. */
bool parse_literal(const struct output_writer *writer, const struct com_signal *row,
                   const char *text, uint64_t *raw);

/* In the signal's own unit. Whatever a user spells out may be sent, "not available" too. */
bool make_literal_row(const struct output_writer *writer, struct com_signal *row);
