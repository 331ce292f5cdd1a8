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

/* Raw values, as signal_read_raw gives them. Both ends of a range belong to it. */
struct raw_ranges {
    struct {
        double low;
        double high;
    } ranges[BINDING_RANGES_MAX];
    uint8_t count;
};

bool raw_ranges_hold(const struct raw_ranges *ranges, double raw);

/* Another signal of the same frame, and the values that it must have. */
struct signal_test {
    struct signal_layout layout;
    struct raw_ranges accepted;
};

struct translation {
    double raw;
    double value;
    double span; /* values up to this much higher are written alike */
};

struct com_signal {
    uint8_t slot; /* the value that it carries */
    uint8_t multiplexor_count;
    uint8_t translation_count;
    bool saturates;      /* what is written stays within min and max */
    bool only_if_set;    /* a 0 leaves the bits to other rows, so that flags can share a signal */
    bool idle_is_valid;  /* the signal has no way to say "no value" */
    bool merges_sources; /* every sender counts, where else one is followed */

    struct signal_layout layout; /* factor and offset give the node's own unit */
    double min;                  /* the DBC's range in that unit; infinite where it gives none */
    double max;
    double idle_raw; /* sent while it has no value; NAN leaves the bits to other rows */

    struct signal_test multiplexors[BINDING_MULTIPLEXORS_MAX]; /* failing one: no reading */
    struct raw_ranges no_reading; /* a J1939 sender's "not available" */
    struct raw_ranges invalid;
    struct signal_test validity; /* unused while it accepts nothing */

    /* If there are any, they replace factor, offset and range, and other values are invalid. */
    struct translation translations[BINDING_TRANSLATIONS_MAX];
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
double com_signal_value_of(const struct com_signal *signal, double raw);

/* The raw value that com_signal_write gives to a value. */
double com_signal_raw_of(const struct com_signal *signal, double value);

/* Whether the signal holds the value: exactly, or else to within half of its step. */
bool com_signal_holds(const struct com_signal *signal, double value, bool exactly);
