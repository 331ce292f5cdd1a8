/* What a live node writes as it runs: its timeline and its recording. Neither can stall it. */
#pragma once

#include "host/live/live.h"
#include "host/live/spool.h"
#include "host/report/timeline.h"

/* Starts from all zeroes. */
struct journal {
    struct timeline timeline;
    struct spool *timeline_spool;
    bool on_pipe;               /* the timeline then goes to standard error */
    struct spool *record_spool; /* NULL if there is no recording */
    const char *record_path;
    int record_fd;
    bool record_failure_told;
};

bool journal_open(struct journal *journal, const struct live_request *request, struct node *node,
                  struct problem *problem);

void journal_record(struct journal *journal, int64_t log_time_us, const char *interface,
                    const struct frame *frame);

/* Returns false once the timeline's reader has gone. */
bool journal_flush(struct journal *journal);

/* Returns false if something could not be written. See spool_close for `hurry`. */
bool journal_close(struct journal *journal, bool hurry, struct problem *problem);
