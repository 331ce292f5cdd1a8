/* Turns a DBC signal, and what a map says about it, into a row of the message table. This is the
 * part that inputs and outputs share. */
#pragma once

#include "formats/dbc/set.h"
#include "setup/map/map.h"

struct signal_binding {
    struct dbc_place place; /* free of flaws */
    const struct map_rule *rule;
    const char *map_name;
    const char *section;    /* the heading under which a map would speak of it */
    enum quantity quantity; /* that its unit converts to; QUANTITY_STATE for no conversion */
    bool is_state;          /* its values are names, not measurements */
    bool j1939;
};

/* Its layout and multiplexors, in the DBC's own unit and with no range. It writes nothing while it
 * has no value. */
bool plain_signal(struct dbc_place place, struct com_signal *row, struct problem *problem);

/* The same in the node's unit, with its range, its translations and the raw values that are bad.
 * `scale` and `offset` apply to the physical value. It tells the user what it had to assume. */
bool make_row(const struct signal_binding *binding, double scale, double offset,
              struct com_signal *row, struct problem *problem);

/* One signed bit, whose range does not ask for -1. Both 1 and -1 set it. */
bool is_signed_flag(const struct dbc_signal *signal);

/* The nearest raw value to an entry of the value table. Returns whether the signal can have it. */
bool described_raw(const struct dbc_signal *signal, size_t entry, uint64_t *raw);

/* The number of that entry, once a map has corrected the signal's sign. */
struct exact_number described_number(const struct dbc_signal *signal, size_t entry,
                                     const struct com_signal *row);

/* A raw value that the signal cannot hold is usually a physical one, written by mistake. */
bool check_raw_ranges(const struct signal_binding *binding, const struct signal_layout *layout,
                      enum map_key key, const struct number_ranges *ranges,
                      struct problem *problem);

/* Put the line of a key, or the signal's own, before a problem that is already set. */
bool fail_in_map(const struct signal_binding *binding, enum map_key key, struct problem *problem);
bool fail_in_dbc(struct dbc_place place, struct problem *problem);

/* "FILE:LINE: notice: MESSAGE.SIGNAL ...". */
void signal_notice(struct dbc_place place, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A unit as DBC files write "none": "", "-"... */
bool unit_is_empty(const char *unit);

/* As an error, or as "no reading". */
bool is_marked(const struct com_signal *row, uint64_t raw);

void row_set_idle(struct com_signal *row, uint64_t raw);
