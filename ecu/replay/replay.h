/* Runs a log through a node in the log's own time, as fast as it can be read. */
#pragma once

#include <stdio.h>

#include "formats/log/reader.h"
#include "replay/input_statistics.h"
#include "scenario/recorded_steps.h"
#include "setup/setup.h"

struct replay_request {
    const struct setup *setup;
    const struct fault_memory *memory;  /* may be NULL */
    const struct recorded_steps *steps; /* may be NULL */
    struct log_request log;
    int64_t tail_us;
    FILE *sent_frames; /* may be NULL */
    struct node_observer observers[2];
    size_t observer_count;
};

bool replay_log(const struct replay_request *request, struct replay_statistics *statistics,
                struct problem *problem);
