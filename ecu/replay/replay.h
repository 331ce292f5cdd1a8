/* Runs a log through a node in the log's own time, as fast as it can be read. */
#pragma once

#include <stdio.h>

#include "formats/log/reader.h"
#include "setup/setup.h"
#include "views/report/report.h"

/* Any pointer but the setup may be NULL. */
struct replay_request {
    const struct setup *setup;
    const struct fault_memory *memory;
    struct log_request log;
    int64_t tail_us;
    FILE *timeline; /* the summary follows it */
    bool json;
    FILE *sent_frames;
    struct report *report; /* gets one run */
};

bool replay_log(const struct replay_request *request, struct problem *problem);
