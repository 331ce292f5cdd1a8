/* All that is broken on a bench, however long ago that was done. */
#pragma once

#include "bench/bench.h"

struct fault_in_force {
    const char *name; /* of its target */
    struct fault fault;
    bool injected; /* else it is a fuse that a short has blown */
};

/* Of struct fault_in_force: the parts, the messages and then the ECU. The caller frees it. */
GArray *faults_in_force(const struct bench *bench);
