#include "replay/known_time.h"

enum {
    USUAL_GAPS_MAX = 10,
    SHORT_GAP_MAX_MS = 10000,
};

struct long_gap {
    struct time_span span;
    int64_t length_us; /* with what the replay skipped of it */
    bool is_valid;     /* the reading before it */
};

struct known_time known_time_start(int64_t from_us, int64_t hold_us, bool judges_gaps)
{
    return (struct known_time){
        .from_us = from_us,
        .hold_us = hold_us,
        .judges_gaps = judges_gaps,
        .unknown = g_array_new(false, false, sizeof(struct time_span)),
        .heard.now_us = SINCE_EVER_US,
        .long_gaps = g_array_new(false, false, sizeof(struct long_gap)),
    };
}

static struct long_gap gap_until(const struct known_time *known, struct log_time time)
{
    struct log_time heard = known->heard;

    return (struct long_gap){{heard.now_us, time.now_us},
                             time.now_us - heard.now_us + time.skipped_us - heard.skipped_us,
                             known->is_valid};
}

static void count_as_known(struct known_time *known, struct long_gap gap)
{
    gap.span.to_us = MIN(gap.span.to_us, gap.span.from_us + known->hold_us);
    known->known_us += gap.is_valid ? span_length_us(gap.span, known->from_us) : 0;
}

static void count_as_unknown(struct known_time *known, struct time_span span)
{
    if (span.to_us > 0) {
        g_array_append_val(known->unknown, span);
    }
}

void known_time_take(struct known_time *known, struct log_time time, bool is_valid)
{
    struct long_gap gap = gap_until(known, time);

    if (!known->judges_gaps) {
        count_as_known(known, gap);
    } else if (gap.span.from_us == SINCE_EVER_US) {
        known->gaps_by_ms = g_new0(uint32_t, SHORT_GAP_MAX_MS + 1);
        count_as_unknown(known, gap.span);
    } else if (gap.length_us <= SHORT_GAP_MAX_MS * US_PER_MS) {
        known->gaps_by_ms[(gap.length_us + US_PER_MS - 1) / US_PER_MS]++;
        count_as_known(known, gap);
    } else {
        g_array_append_val(known->long_gaps, gap);
    }
    known->heard = time;
    known->is_valid = is_valid;
}

static int shortest_first(const void *left, const void *right)
{
    int64_t one = ((const struct long_gap *)left)->length_us;
    int64_t other = ((const struct long_gap *)right)->length_us;

    return (one > other) - (one < other);
}

/* The lower median; 0 with no gap. Readings that share a time have none between them. */
static int64_t usual_gap_us(const struct known_time *known)
{
    int64_t count = known->long_gaps->len;

    for (int ms = 1; ms <= SHORT_GAP_MAX_MS; ms++) {
        count += known->gaps_by_ms[ms];
    }
    int64_t rank = (count - 1) / 2;

    for (int ms = 1; ms <= SHORT_GAP_MAX_MS; ms++) {
        rank -= known->gaps_by_ms[ms];
        if (rank < 0) {
            return ms * US_PER_MS;
        }
    }
    g_autoptr(GArray) sorted = g_array_copy(known->long_gaps);

    g_array_sort(sorted, shortest_first);
    return count > 0 ? g_array_index(sorted, struct long_gap, rank).length_us : 0;
}

void known_time_end(struct known_time *known, struct log_time time)
{
    time.now_us = MAX(time.now_us, known->heard.now_us);

    struct long_gap last = gap_until(known, time);

    if (!known->judges_gaps) {
        count_as_known(known, last);
        return;
    }
    if (last.span.from_us == SINCE_EVER_US) {
        count_as_unknown(known, last.span);
        return;
    }
    int64_t longest_us = MAX(SHORT_GAP_MAX_MS * US_PER_MS, USUAL_GAPS_MAX * usual_gap_us(known));

    g_array_append_val(known->long_gaps, last);
    for (unsigned i = 0; i < known->long_gaps->len; i++) {
        struct long_gap gap = g_array_index(known->long_gaps, struct long_gap, i);

        if (gap.length_us > longest_us) {
            count_as_unknown(known, gap.span);
        } else {
            count_as_known(known, gap);
        }
    }
}

void known_time_clear(struct known_time *known)
{
    g_clear_pointer(&known->unknown, g_array_unref);
    g_clear_pointer(&known->long_gaps, g_array_unref);
    g_clear_pointer(&known->gaps_by_ms, g_free);
}

const struct time_span *span_after(const GArray *spans, int64_t time_us, unsigned *place)
{
    for (; *place < spans->len; ++*place) {
        const struct time_span *span = &g_array_index(spans, struct time_span, *place);

        if (span->to_us > time_us) {
            return span;
        }
    }
    return NULL;
}
