/* The timeline's lines for the user's programs: what each prints, and the outputs of one that is
 * the ECU, as far as its frames carry them. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "bench/bench.h"

/* {"time", "outputs": {signal: value or null}} */
json_t *seen_outputs_json(const struct bench *bench, int64_t time_us, const struct snapshot *seen);

struct program_timeline {
    const struct bench *bench;
    FILE *stream;
    bool json;
};

/* It must last until the programs have ended. It never flushes the stream. */
void program_timeline_attach(struct program_timeline *timeline, struct bench *bench, FILE *stream,
                             bool json);
