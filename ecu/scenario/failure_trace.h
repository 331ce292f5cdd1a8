/* The last few things that happened in a scenario, to show beside a failure. The caller frees each
 * description. */
#pragma once

#include "bench/bus_monitor.h"

enum {
    FAILURE_TRACE_LENGTH = 8,
};

/* A step that acted on the ECU, or else a change in the ECU. */
struct event {
    int64_t time_us;
    const struct step *step;
    struct snapshot before;
    struct snapshot after;
};

/* Starts from all zeroes. */
struct failure_trace {
    struct event ring[FAILURE_TRACE_LENGTH];
    size_t total;
};

/* Returns false if nothing that is worth a line has changed. */
bool change_event(int64_t time_us, const struct snapshot *before, const struct snapshot *after,
                  struct event *change);

void failure_trace_add_step(struct failure_trace *trace, int64_t time_us, const struct step *step);

/* Leaves out what tells nothing new, such as DtcCode showing the stored codes in turn. */
void failure_trace_add_change(void *trace, int64_t time_us, const struct snapshot *before,
                              const struct snapshot *after);

/* Oldest first, from index 0. Returns NULL past the last. */
const struct event *failure_trace_at(const struct failure_trace *trace, size_t index);

/* "line 4: set CoolantTemp = 108", or "FanLevel = 2, Relay1 = 1" */
char *describe_event(const struct profile *profile, const struct event *event);

/* "FanLevel = 2", or "DtcCode = P0118" */
char *describe_output(enum output output, int32_t value, bool by_name);

/* "active: P0118, U0100", or "stored: none" */
char *describe_codes(const struct profile *profile, const char *kind, dtc_set codes);
