/* Tells the story of the demo's drive, between the timeline's lines. */
#pragma once

#include <stdio.h>

#include "bench/bench.h"

struct narrator {
    const struct bench *bench;
    FILE *stream;
    bool json; /* then it names the phases and no more */
    const char *told_phase;
    int64_t gauges_due_us;
};

/* To a bench with a script. It prints the vehicle at first, each phase as it begins, and the gauges
 * at times. Attach it before the timeline, so that a phase is named above the node's lines. */
void narrator_attach(struct narrator *narrator, struct bench *bench, FILE *stream, bool json);
