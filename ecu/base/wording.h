/* Counts and durations as a sentence has them. */
#pragma once

#include <stdint.h>

struct duration_text {
    char text[32];
};

/* "0.25 s", "70.4 s", "12 min 5 s", "10 h 2 min" */
struct duration_text duration_text(int64_t duration_us);

static inline const char *plural(long count)
{
    return count == 1 ? "" : "s";
}
