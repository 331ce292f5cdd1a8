/* For how much of a log a signal is known. With a timeout, a reading holds for that long. With
 * none it holds until the next, unless that is over ten of the signal's usual gaps away, and over
 * 10 s: then the logger was off, and all of that gap is unknown. The usual gap is the median, so
 * only the log's end settles which gaps those are. */
#pragma once

#include <glib.h>

#include "core/can/instant.h"

#define SINCE_EVER_US INT64_C(-1) /* starts the span before a first reading */

struct time_span {
    int64_t from_us;
    int64_t to_us;
};

/* A moment of the replay. */
struct log_time {
    int64_t now_us;
    int64_t skipped_us; /* so far, of gaps too long to run */
};

struct known_time {
    int64_t from_us; /* nothing earlier is summed */
    int64_t hold_us; /* NEVER_US until the next reading */
    bool judges_gaps;

    int64_t known_us; /* under a valid reading */
    GArray *unknown;  /* time_spans in order, if it judges gaps; else empty */

    struct log_time heard; /* its time is SINCE_EVER_US before the first reading */
    bool is_valid;
    uint32_t *gaps_by_ms; /* how many there were of each length up to 10 s */
    GArray *long_gaps;
};

struct known_time known_time_start(int64_t from_us, int64_t hold_us, bool judges_gaps);
void known_time_take(struct known_time *known, struct log_time time, bool is_valid);
void known_time_end(struct known_time *known, struct log_time time);

/* Takes all zeroes too. */
void known_time_clear(struct known_time *known);

/* Whether `unknown` is complete up to the last reading, whatever is still to come. */
static inline bool known_time_is_settled(const struct known_time *known)
{
    return known->long_gaps->len == 0;
}

static inline int64_t span_length_us(struct time_span span, int64_t not_before_us)
{
    return MAX(0, span.to_us - MAX(span.from_us, not_before_us));
}

/* The first of the spans that ends after that time, or NULL. Calls with one `place`, which starts
 * at 0, must not go back in time. */
const struct time_span *span_after(const GArray *spans, int64_t time_us, unsigned *place);
