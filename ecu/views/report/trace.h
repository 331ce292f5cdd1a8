/* A value over any length of time, in fixed memory. Time is cut into slices, and each keeps the
 * lowest and the highest value that it saw, so no peak or pulse is lost. When the slices run out,
 * every two become one. */
#pragma once

#include <stddef.h>

#include "core/can/instant.h"

enum {
    TRACE_SLICES_MAX = 2048,
};

/* All NAN if there was no value. */
struct slice {
    float low;
    float high;
    float last; /* the value at its end; NAN if there was none by then */
};

struct trace {
    int64_t slice_us;
    size_t count;
    struct slice whole;
    struct slice slices[TRACE_SLICES_MAX];
};

void trace_start(struct trace *trace);

/* The value holds until the next one; NAN is none. Times must not go back. */
void trace_set(struct trace *trace, int64_t time_us, double value);

/* Takes the value away between the two times, as far as whole slices lie between them. */
void trace_erase(struct trace *trace, int64_t from_us, int64_t to_us);

/* Holds the last value until then. Traces that end together have the same slices. */
void trace_extend(struct trace *trace, int64_t time_us);
