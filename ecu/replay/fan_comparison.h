/* Holds the node's fan against the one that a log shows. Both count as on or off; ours is on while
 * it is commanded. Where the node sends that very signal, its level or duty must agree too. */
#pragma once

#include <glib.h>

#include "bench/step.h"
#include "replay/input_statistics.h"
#include "replay/latest_inputs.h"
#include "setup/setup.h"

enum {
    COMPARISON_LISTED_MAX = 10000, /* of edges, and of mismatches; more are only counted */
    DUTY_TOLERANCE_PERCENT = 5,
};

struct compared_signal {
    const char *text; /* as it was typed */
    struct id_filter filter;
    struct com_signal signal;
    struct expectation is_on;
    const struct com_signal *output; /* the row that puts our level or duty in it; or NULL */
    struct table_column column;      /* its input is NULL unless the logs are tables */
    bool may_be_absent;              /* a log without it is only warned of */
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

/* The two fans side by side. */
struct fan_pair {
    bool is_known; /* as far as the real fan's own frames tell */
    bool real_on;
    bool ours_on;
    bool differ;
    double real_value; /* these two are in the signal's unit, if it is an output too */
    double our_value;
};

/* From then on. */
struct fan_moment {
    int64_t time_us;
    struct fan_pair fans;
};

/* A period in which the two fans differed, and how they did at its start. */
struct fan_mismatch {
    int64_t from_us;
    int64_t duration_us;
    struct fan_pair fans;
};

/* From then on. */
struct real_fan_state {
    int64_t time_us;
    float on;         /* 0 or 1; NAN while it is not known */
    bool is_compared; /* coolant is known too */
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

    long frames; /* on the signal's ID */
    long readings;
    long edge_count;
    GArray *edges;

    /* comparison_end fills these in. */
    int64_t real_known_us;
    int64_t compared_us;
    int64_t agreed_us;
    int64_t real_off_us; /* of the compared time */
    GArray *mismatches;  /* in order of time */
    GArray *longest;     /* the same, longest first */
    GArray *real_states;

    GArray *moments;
    struct known_time real_known;
    struct sample real_sample;
    int64_t now_us;
    struct status status;
    struct fan_state ours;
    struct fan_state real;
    int64_t heard_us;
    int64_t known_until_us;
    bool is_cyclic;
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
void comparison_take_frame(struct fan_comparison *comparison, struct log_time time,
                           const struct frame *frame);

/* After replay_statistics_end_log. Fails if the signal never came. */
bool comparison_end(struct fan_comparison *comparison, const struct replay_statistics *statistics,
                    struct problem *problem);

/* The last step of comparison_end. */
void comparison_sum_up(struct fan_comparison *comparison, int64_t end_us,
                       const GArray *coolant_unknown);

/* Shares of the compared time, from 0 to 1; NAN if there was none. The baseline is the agreement
 * of a fan that never ran. */
double comparison_agreement(const struct fan_comparison *comparison);
double comparison_baseline(const struct fan_comparison *comparison);

/* The coolant temperature at which the real fan switches on, or off. */
struct threshold_estimate {
    unsigned edge_count; /* the rest is set only if there are any */
    double median_degc;
    double min_degc;
    double max_degc;
};

struct threshold_estimate comparison_estimate(const struct fan_comparison *comparison, bool on);
