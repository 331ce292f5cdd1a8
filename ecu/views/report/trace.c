#include "views/report/trace.h"

#include <math.h>

static struct slice steady_slice(float value)
{
    return (struct slice){.low = value, .high = value, .last = value};
}

static struct slice join(struct slice earlier, struct slice later)
{
    return (struct slice){
        .low = fminf(earlier.low, later.low),
        .high = fmaxf(earlier.high, later.high),
        .last = later.last,
    };
}

void trace_start(struct trace *trace)
{
    trace->slice_us = US_PER_MS;
    trace->count = 1;
    trace->whole = steady_slice(NAN);
    trace->slices[0] = trace->whole;
}

static void halve(struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        struct slice *pair = &trace->slices[i / 2];

        *pair = i % 2 == 0 ? trace->slices[i] : join(*pair, trace->slices[i]);
    }
    trace->count = (trace->count + 1) / 2;
    trace->slice_us *= 2;
}

void trace_extend(struct trace *trace, int64_t time_us)
{
    while (time_us >= trace->slice_us * TRACE_SLICES_MAX) {
        halve(trace);
    }
    while (time_us >= trace->slice_us * (int64_t)trace->count) {
        trace->slices[trace->count++] = steady_slice(trace->whole.last);
    }
}

void trace_set(struct trace *trace, int64_t time_us, double value)
{
    struct slice moment = steady_slice((float)value);

    trace_extend(trace, time_us);
    trace->slices[trace->count - 1] = join(trace->slices[trace->count - 1], moment);
    trace->whole = join(trace->whole, moment);
}

void trace_erase(struct trace *trace, int64_t from_us, int64_t to_us)
{
    size_t first = from_us < 0 ? 0 : (size_t)(from_us / trace->slice_us) + 1;
    size_t end = to_us < 0 ? 0 : (size_t)(to_us / trace->slice_us);

    if (first >= end || first >= trace->count) {
        return;
    }
    if (first > 0) {
        trace->slices[first - 1].last = NAN;
    }
    /* Else the value that was held over the gap would be drawn at its end. */
    if (end < trace->count) {
        struct slice *next = &trace->slices[end];
        float held = trace->slices[end - 1].last;

        next->low = next->low == held ? next->last : next->low;
        next->high = next->high == held ? next->last : next->high;
    }
    for (size_t i = first; i < end && i < trace->count; i++) {
        trace->slices[i] = steady_slice(NAN);
    }
}
