/* Watches a node, and keeps all that a report shows of one run. */
#pragma once

#include "replay/totals.h"
#include "views/report/trace.h"

struct history {
    const struct node_setup *setup;
    struct totals totals;
    struct trace inputs[INPUTS_MAX]; /* valid values, until they are stale */
    int64_t stale_us[INPUTS_MAX];
    struct trace outputs[OUTPUTS_MAX];
    struct trace active_codes[DTCS_MAX];
    struct trace key_on;
    struct trace ac_request;
};

/* Returns the observer that fills it. */
struct node_observer history_start(struct history *history, const struct node_setup *setup);
void history_end(struct history *history, int64_t time_us);
