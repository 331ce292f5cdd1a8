/* One HTML file, with inline SVG and nothing to fetch, that plots and sums up one or more runs of
 * a node. Neither its size nor the memory that it takes grows with the length of a run. */
#pragma once

#include <stdio.h>

#include "views/summary_rows.h"

enum run_verdict {
    RUN_NOT_JUDGED,
    RUN_PASSED,
    RUN_FAILED,
};

struct report;

/* All texts are copied, and stay text on the page. */
struct report *report_create(const char *title);

/* Returns an observer for a node that has not yet advanced. It is all that the report sees of the
 * run, so it can be fed from a bus too. One run at a time. */
struct node_observer report_begin_run(struct report *report, const struct setup *setup,
                                      const char *title);

/* For a run of our node, what an ECU under test showed of one output from that time on. */
void report_take_dut_output(struct report *report, enum output output, int64_t time_us,
                            double value);

/* After this the observer must not be called, and the setup may go. `remarks` may be NULL, or
 * lines to show under the title: a failure, say. */
void report_end_run(struct report *report, int64_t end_us, enum run_verdict verdict,
                    const char *remarks);

/* The same for a replay, which shows nothing before `from_us`. A log that
 * could not be replayed needs only the end. `warnings` is what the terminal was told. */
struct node_observer report_begin_replay(struct report *report, const struct setup *setup,
                                         int64_t from_us);
void report_end_replay(struct report *report, struct summary_row row, bool is_judged,
                       const GPtrArray *warnings);

struct report_check {
    const char *verdict; /* "pass", "fail", "differs" or "skipped" */
    const char *name;
    const char *expected;
    const char *measured;
};

/* A table of an ECU's checks then takes the place of the contents. A failed run of the same name is
 * the check's plot. */
void report_add_check(struct report *report, struct report_check check);
void report_set_summary(struct report *report, const char *summary);

/* Failures come first. The caller checks the stream for errors. */
void report_write(struct report *report, FILE *stream);

/* Takes NULL too. */
void report_free(struct report *report);
