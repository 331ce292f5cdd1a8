/* Holds the node's fan against the one that a log shows. Both count as on or off; ours is on while
 * it is commanded. */
#pragma once

#include <glib.h>

#include "bench/step.h"
#include "replay/latest_inputs.h"
#include "setup/setup.h"

enum {
    COMPARISON_LISTED_MAX = 10000, /* of edges, and of mismatches; more are only counted */
};

struct compared_signal {
    const char *text; /* as it was typed */
    struct id_filter filter;
    struct com_signal signal;
    struct expectation is_on;
    struct table_column column; /* its input is NULL unless the logs are tables */
    bool may_be_absent;         /* a log without it is only warned of */
};

/* "MESSAGE.SIGNAL", or that with a threshold such as ">2". It borrows the text. In a table
 * the text names a heading. */
bool compared_signal_parse(const char *text, const struct setup *setup, bool in_table,
                           struct compared_signal *compared, struct problem *problem);

/* A moment at which the real fan switched. */
struct fan_edge {
    int64_t time_us;
    bool on;
    int64_t lag_us;  /* how much later ours did the same; NEVER_US if it did not */
    bool by_coolant; /* nothing else that is known explains it */
    struct input_values inputs;
};

/* A period in which the two fans differed. */
struct fan_mismatch {
    int64_t from_us;
    int64_t duration_us;
    bool real_on;
};

/* What is known of one fan. */
struct fan_state {
    bool on;
    int64_t edge_us; /* its last; -1 before the first */
};

struct fan_comparison {
    struct latest_inputs latest;
    const struct compared_signal *compared;
    int64_t from_us;

    /* May be NULL. `real` is 0 or 1, or NAN while it is not known. */
    void (*moved)(void *context, int64_t time_us, double real, bool differs);
    void *context;

    long frames; /* on the signal's ID */
    long readings;
    int64_t compared_us;
    int64_t agreed_us;
    long edge_count;
    long mismatch_count;
    GArray *edges;
    GArray *mismatches;
    struct fan_mismatch longest;

    int64_t now_us;
    struct status status;
    struct fan_state ours;
    struct fan_state real;
    int64_t heard_us;
    int64_t known_until_us;
    bool is_cyclic;
    struct fan_mismatch running;
    int64_t other_cause_us; /* when something besides coolant last had a say; NEVER_US if now */
    bool started_by_other;
    double turning_degc; /* since the real fan's last edge: the lowest while on, else the highest */
};

/* Returns its observer of the node. Nothing before `from_us` is counted or listed. */
struct node_observer comparison_start(struct fan_comparison *comparison,
                                      const struct compared_signal *compared,
                                      const struct node_setup *setup, int64_t from_us);

/* Takes all zeroes too. */
void comparison_clear(struct fan_comparison *comparison);

/* A frame that passes the signal's filter, once the node has got as far. */
void comparison_take_frame(struct fan_comparison *comparison, int64_t time_us,
                           const struct frame *frame);

/* Fails if the signal never came. */
bool comparison_end(struct fan_comparison *comparison, int64_t time_us, struct problem *problem);

/* The share of the compared time, from 0 to 1; NAN if there was none. */
double comparison_agreement(const struct fan_comparison *comparison);

/* The coolant temperature at which the real fan switches on, or off. */
struct threshold_estimate {
    unsigned edge_count; /* the rest is set only if there are any */
    double median_degc;
    double min_degc;
    double max_degc;
};

struct threshold_estimate comparison_estimate(const struct fan_comparison *comparison, bool on);
