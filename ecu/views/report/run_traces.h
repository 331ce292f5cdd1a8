/* Watches a node, and keeps all that a report shows of one run. */
#pragma once

#include "replay/totals.h"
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
    struct trace real_fan; /* these two have values only in a comparison */
    struct trace mismatch;
    struct change_watch watch;
    struct node_observer watcher;
    struct event_table events;
};

/* Returns the observer that fills it. The traces are all zeroes, or have been used. */
struct node_observer run_traces_start(struct run_traces *traces, const struct node_setup *setup,
                                      int64_t from_us);

/* A fan_comparison's `moved`, with the traces as its context. */
void run_traces_take_real_fan(void *context, int64_t time_us, double real, bool differs);

void run_traces_end(struct run_traces *traces, int64_t time_us);
