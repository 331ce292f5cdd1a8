/* Watches a node, and keeps all that a report shows of one run. */
#pragma once

#include "replay/fan_comparison.h"
#include "views/report/events.h"
#include "views/report/trace.h"

/* Time zero of each trace is totals.from_us. */
struct run_traces {
    const struct node_setup *setup;
    struct totals totals;
    struct trace inputs[INPUTS_MAX]; /* valid values, until they are stale */
    int64_t stale_us[INPUTS_MAX];
    struct trace outputs[OUTPUTS_MAX];
    struct trace active_codes[DTCS_MAX];
    struct trace key_on;
    struct trace ac_request;
    struct trace unknown;  /* 1 while coolant is */
    struct trace real_fan; /* these three have values only in a comparison */
    struct trace mismatch;
    struct trace not_compared;
    const struct output_info *dut_output; /* if set, `real_fan` is that of an ECU under test */
    bool window_is_open;
    char *opening; /* how the node stood as a window opened, or NULL */
    int64_t level_since_us;
    struct change_watch watch;
    struct node_observer watcher;
    struct event_table events;
};

/* Returns the observer that fills it. The traces are all zeroes, or have been used. */
struct node_observer run_traces_start(struct run_traces *traces, const struct node_setup *setup,
                                      int64_t from_us);

void run_traces_end(struct run_traces *traces, int64_t time_us);

/* In its place, with what only a log's end shows. `comparison` may be NULL. */
void run_traces_end_replay(struct run_traces *traces, const struct replay_statistics *statistics,
                           const struct fan_comparison *comparison);

void run_traces_clear(struct run_traces *traces);
