/* One row of the message table: it ties some bits of a message to a value, and converts both ways.
 * setup/map/ fills it in from a DBC file and a map. */
#pragma once

#include "core/can/frame.h"
#include "core/can/signal.h"
#include "core/com/sample.h"

enum {
    BINDING_RANGES_MAX = 16,
    BINDING_MULTIPLEXORS_MAX = 4,
    BINDING_TRANSLATIONS_MAX = 16,
};

/* Both ends belong to it. */
struct raw_range {
    uint64_t low;
    uint64_t high;
};

struct raw_ranges {
    const struct raw_range *ranges;
    size_t count;
};

bool raw_ranges_hold(const struct raw_ranges *ranges, const struct signal_layout *layout,
                     uint64_t raw);

/* Another signal of the same frame, and the values that it must have. */
struct signal_test {
    struct signal_layout layout;
    struct raw_ranges accepted;
};

struct translation {
    uint64_t raw;
    double value;
    double span; /* values up to this much higher are written alike */
};

/* Whoever fills a row keeps what it points to. Rows may share that. */
struct com_signal {
    uint16_t slot; /* the value that it carries */
    uint8_t multiplexor_count;
    uint8_t translation_count;
    bool saturates : 1;      /* what is written stays within min and max */
    bool only_if_set : 1;    /* a 0 leaves the bits to other rows, so flags can share a signal */
    bool has_idle : 1;       /* else it leaves the bits to other rows while it has no value */
    bool idle_is_valid : 1;  /* the signal has no way to say "no value" */
    bool on_demand : 1;      /* it only stands for a page, which goes out while tx_force uses it */
    bool merges_sources : 1; /* every sender counts, where else one is followed */

    struct signal_layout layout; /* factor and offset give the node's own unit */
    double min;                  /* the DBC's range in that unit; infinite where it gives none */
    double max;
    uint64_t idle_raw; /* sent while it has no value */

    const struct signal_test *multiplexors; /* failing one: no reading */
    struct raw_ranges no_reading;           /* a J1939 sender's "not available" */
    struct raw_ranges invalid;
    const struct signal_test *validity; /* or NULL */

    /* If there are any, they replace factor, offset and range, and other values are invalid. */
    const struct translation *translations;
};

/* Whether the frame's multiplexors select the signal, and the way to make them. */
bool com_signal_is_selected(const struct com_signal *signal, const struct frame *frame);
void com_signal_select(const struct com_signal *signal, struct frame *frame);

/* For a frame of its message. Returns false if the frame says nothing about the value. */
bool com_signal_read(const struct com_signal *signal, const struct frame *frame,
                     struct sample *sample);

/* Makes it invalid, with no value. */
void sample_reject(struct sample *sample, enum sample_cause cause);

/* Writes the nearest value that the signal holds, marked as valid; for NAN, its idle value. */
void com_signal_write(const struct com_signal *signal, double value, struct frame *frame);

/* What the bits stand for, whatever marks them as bad; NAN for a value with no translation. */
double com_signal_value_of(const struct com_signal *signal, uint64_t raw);

/* The raw value that com_signal_write gives to a value. */
uint64_t com_signal_raw_of(const struct com_signal *signal, double value);

/* Whether the signal holds the value: exactly, or else to within half of its step. */
bool com_signal_holds(const struct com_signal *signal, double value, bool exactly);
