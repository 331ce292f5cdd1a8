/* The last few things that happened in a scenario, to show beside a failure. */
#pragma once

#include "scenario/scenario.h"

enum {
    FAILURE_TRACE_LENGTH = 8,
};

/* What a scenario knows of the ECU. */
struct snapshot {
    int32_t outputs[OUTPUTS_MAX];
    dtc_set active_codes;
    dtc_set stored_codes;
};

/* A step that acted on the ECU, or else a change in the ECU. */
struct event {
    const struct profile *profile;
    int64_t time_us;
    const struct step *step;
    struct snapshot before;
    struct snapshot after;
};

/* Starts from all zeroes. */
struct failure_trace {
    const struct profile *profile;
    struct event ring[FAILURE_TRACE_LENGTH];
    size_t total;
};

void failure_trace_add_step(struct failure_trace *failure_trace, int64_t time_us,
                            const struct step *step);

/* Leaves out what is no news, such as DtcCode showing the stored codes in turn. */
void failure_trace_add_change(struct failure_trace *failure_trace, int64_t time_us,
                              const struct snapshot *before, const struct snapshot *after);

/* Oldest first, from index 0. Returns NULL past the last. */
const struct event *failure_trace_at(const struct failure_trace *failure_trace, size_t index);

struct description {
    char text[1600];
};

/* "line 4: set CoolantTemp = 108", or "FanLevel = 2, Relay1 = 1" */
struct description describe_event(const struct event *event);

/* "FanLevel = 2", or "DtcCode = P0118" */
struct description describe_output(enum output output, int32_t value);

/* "P0118, U0100", or "none" */
struct description describe_codes(const struct profile *profile, dtc_set codes);

/* Adds to the text, as far as it fits. */
void describe_more(struct description *description, const char *format, ...) PRINTF_LIKE(2);
