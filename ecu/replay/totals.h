/* Sums up a run of a node: how long each output was on, how often, and which DTCs set. */
#pragma once

#include "core/node/node.h"

struct on_time {
    long count; /* how often it came on */
    int64_t first_us;
    int64_t total_us;
};

struct totals {
    int64_t until_us;
    struct status status;
    struct on_time outputs[OUTPUTS_MAX]; /* on is anything but 0 */
    struct on_time codes[DTCS_MAX];      /* on is active */
};

/* Starts from all zeroes. Give it every change of status, and the last one again at the end. */
void totals_take(struct totals *totals, int64_t time_us, const struct status *status);

struct duration_text {
    char text[32];
};

/* "0.25 s", "70.4 s", "12 min 5 s", "10 h 2 min" */
struct duration_text duration_text(int64_t duration_us);
