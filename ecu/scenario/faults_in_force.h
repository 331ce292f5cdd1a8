/* All that is broken, unplugged or jumpered on a bench, however long ago that was done. */
#pragma once

#include "bench/bench.h"

/* "G200 = lifted, FanCommand = silent", or "". The caller frees it. */
char *describe_faults(const struct bench *bench);
