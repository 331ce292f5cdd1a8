#include "base/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/can/instant.h"

struct duration_text duration_text(int64_t duration_us)
{
    struct duration_text out;
    int64_t seconds = (duration_us + US_PER_S / 2) / US_PER_S;

    if (seconds < 100) {
        snprintf(out.text, sizeof out.text, "%.3g s", round((double)duration_us / 100) / 1e4);
    } else if (seconds < 3600) {
        snprintf(out.text, sizeof out.text, seconds % 60 ? "%d min %d s" : "%d min",
                 (int)(seconds / 60), (int)(seconds % 60));
    } else {
        snprintf(out.text, sizeof out.text,
                 seconds / 60 % 60 ? "%" PRId64 " h %d min" : "%" PRId64 " h", seconds / 3600,
                 (int)(seconds / 60 % 60));
    }
    return out;
}
