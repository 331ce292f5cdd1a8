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

/* Failures come first. The caller checks the stream for errors. */
void report_write(struct report *report, FILE *stream);

/* Takes NULL too. */
void report_free(struct report *report);
