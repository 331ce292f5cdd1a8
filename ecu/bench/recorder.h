/* What a live node writes as it runs: its timeline and its recording. Neither can stall it. */
#pragma once

#include "base/async_writer.h"
#include "bench/live.h"
#include "views/timeline.h"

/* Starts from all zeroes. */
struct recorder {
    struct timeline timeline;
    struct async_writer *timeline_writer;
    bool on_pipe;                       /* the timeline then goes to standard error */
    struct async_writer *record_writer; /* NULL if there is no recording */
    const char *record_path;
    int record_fd;
    bool record_failure_told;
};

bool recorder_open(struct recorder *recorder, const struct live_request *request, struct node *node,
                   struct problem *problem);

void recorder_record(struct recorder *recorder, int64_t log_time_us, const char *interface,
                     const struct frame *frame);

/* Returns false once the timeline's reader has gone. */
bool recorder_flush(struct recorder *recorder);

/* Returns false if something could not be written. See async_writer_close for `hurry`. */
bool recorder_close(struct recorder *recorder, bool hurry, struct problem *problem);
