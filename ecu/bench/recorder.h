/* Records a bench so that it replays, and cannot stall it. The frames go into a plain candump log.
 * What no frame shows goes into a file of steps beside it, if there is any: see
 * docs/reference/replay.md. */
#pragma once

#include "base/async_writer.h"
#include "base/backup.h"
#include "bench/bench.h"

struct recorded_file {
    char *path;
    int fd;
    struct async_writer *writer; /* NULL until it is open */
    bool failure_told;
};

/* All zeroes records nothing. */
struct recorder {
    struct recorded_file log;
    struct recorded_file steps;
    enum async_writer_when_full when_full;
    const struct setup *setup;
    const char *interface;
    int64_t zero_log_us;
    int64_t last_frame_us;
    unsigned long frames_at_last_time;
};

bool recorder_open(struct recorder *recorder, const char *path,
                   enum async_writer_when_full when_full, struct problem *problem);

/* To a bench whose clock has just started, and whose node has started from that memory. */
void recorder_attach(struct recorder *recorder, struct bench *bench,
                     const struct fault_memory *memory);

void recorder_flush(struct recorder *recorder);

/* Returns false if something could not be written. See async_writer_close for `hurry`. */
bool recorder_close(struct recorder *recorder, bool hurry, struct problem *problem);
