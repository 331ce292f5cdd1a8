/* Reads steps for a bench that is already running, as if they followed all that it has played. */
#pragma once

#include "bench/bench.h"

/* Only a stepped clock can play a step that takes time, and an hour of them at most.
 * Returns NULL after a problem, with its line. */
GPtrArray *live_steps_read(const struct bench *bench, const char *text, long *line,
                           struct problem *problem);
