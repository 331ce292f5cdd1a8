/* Ties one input to a signal on the bus. setup/map/ fills it in from a DBC file and a map. */
#pragma once

#include "core/can/frame.h"
#include "core/can/signal.h"
#include "core/control/input.h"

enum {
    BINDING_RANGES_MAX = 16,
    BINDING_MULTIPLEXORS_MAX = 4,
    BINDING_TRANSLATIONS_MAX = 16,
};

/* Raw values, as signal_raw_value gives them. Both ends of a range belong to it. */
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
};

enum input_source {
    SOURCE_NONE,
    SOURCE_SIGNAL,
    SOURCE_CONSTANT,
    SOURCE_TRAFFIC, /* Ignition only: on while any other node sends */
};

struct input_binding {
    enum input_source source;
    double constant;

    struct id_filter filter; /* its id is one that a simulated sender can use */
    uint8_t frame_bytes;
    int64_t cycle_us;   /* 0 where the DBC gives none */
    int64_t timeout_us; /* NEVER_US for none */

    struct signal_layout layout; /* factor and offset give the node's own unit */
    double min;                  /* the DBC's range in that unit; infinite where it gives none */
    double max;

    struct signal_test multiplexors[BINDING_MULTIPLEXORS_MAX]; /* failing one: no reading */
    uint8_t multiplexor_count;
    struct raw_ranges no_reading; /* a J1939 sender's "not available" */
    struct raw_ranges invalid;
    struct signal_test validity; /* unused while it accepts nothing */

    /* If there are any, they replace factor, offset and range, and other values are invalid. */
    struct translation translations[BINDING_TRANSLATIONS_MAX];
    uint8_t translation_count;
};

/* For a frame that the filter matches. Returns false if it says nothing about the input. */
bool input_binding_read(const struct input_binding *binding, const struct frame *frame,
                        struct sample *sample);
