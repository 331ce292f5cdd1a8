/* What a replay prints after its timeline. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "replay/fan_comparison.h"
#include "replay/input_statistics.h"

struct summary {
    const struct setup *setup;
    struct fault_list faults; /* at launch */
    const struct replay_statistics *statistics;
    const struct fan_comparison *comparison; /* may be NULL */
    bool has_window;
    const char *failure; /* NULL unless --fail-on has found one */
};

void print_summary(FILE *stream, const struct summary *summary);
json_t *summary_json(const struct summary *summary);

/* Whether the vehicle acts on an input that neither the log nor a constant gave. */
bool input_was_assumed(const struct summary *summary, enum input input);

/* Some of its lines, for the report. The caller frees each; NULL is nothing to say. */
char *describe_window(const struct summary *summary);
char *describe_log(const struct replay_statistics *statistics);
char *describe_unknown(const struct replay_statistics *statistics);
char *describe_invalid(const struct summary *summary, enum input input);
char *describe_assumed(const struct summary *summary);
char *describe_launch_faults(const struct node_setup *node, struct fault_list faults);
char *describe_stall(const struct profile *profile, const struct totals *totals);
