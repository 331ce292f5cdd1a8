/* What makes a replay fail, for CI. */
#pragma once

#include "replay/fan_comparison.h"

struct fail_on {
    bool dtc;
    bool mismatch;
    int64_t tolerance_us; /* a mismatch may last this long */
};

/* What failed, in one line that the caller frees; NULL if nothing did. `comparison` may be NULL. */
char *fail_on_judge(const struct fail_on *rules, const struct replay_statistics *statistics,
                    const struct fan_comparison *comparison);
