#include "replay/staleness.h"

/* A cyclic signal times out after this many of its own gaps, and no sooner than this. */
#define SILENT_GAPS 5
#define SILENT_MIN_US (3 * US_PER_S)

int64_t input_stale_us(const struct node_setup *setup, enum input input, int64_t heard_us)
{
    const struct profile *profile = &setup->profile;
    const struct feed *feed = &setup->feeds[input];
    /* A key that is sent only when it turns is not lost in between. */
    bool lasts = profile->inputs[input].holds_when_stale && profile->input_dtcs[input].all == 0;

    return lasts || feed->source != SOURCE_SIGNAL || feed->timeout_us == NEVER_US
               ? NEVER_US
               : heard_us + feed->timeout_us;
}

int64_t signal_stale_us(int64_t heard_us, int64_t gap_us)
{
    return heard_us + later_us(SILENT_MIN_US, SILENT_GAPS * gap_us);
}
