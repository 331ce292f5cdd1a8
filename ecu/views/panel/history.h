/* What the panel remembers of a run: the newest events, and samples for its plot. Both are bounded.
 * Each has a running number, so that a client can ask for only what is new to it. */
#pragma once

#include <jansson.h>

#include "bench/bench.h"

enum {
    HISTORY_EVENTS_MAX = 500,
    HISTORY_SAMPLES_MAX = 2000,
};

struct history;

/* It observes the bench and its node, which must not run once it is freed. */
struct history *history_new(struct bench *bench);
void history_free(struct history *history);

/* {"last", "events", "samples"}: those with a number above `after`, oldest first. */
json_t *history_json(struct history *history, int64_t after);
