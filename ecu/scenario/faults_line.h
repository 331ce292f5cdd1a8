/* A failure's `faults` line: all that is broken, unplugged or jumpered on the bench. */
#pragma once

#include "bench/bench.h"

/* "G200 = lifted, FanCommand = silent", or "". The caller frees it. */
char *describe_faults(const struct bench *bench);
