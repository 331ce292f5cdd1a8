#include "formats/log/text/clock_reading.h"

#include <string.h>

#include "base/order.h"
#include "base/units.h"
#include "formats/log/text/survey.h"

/* The years 2001 to 2096. */
#define UNIX_MS_FIRST INT64_C(1000000000000)
#define UNIX_MS_LAST INT64_C(4000000000000)

enum {
    FRAMES_JUDGED_MIN = 5,
    IDS_JUDGED_MAX = 4096,
    /* ISO 11898-1: a data frame with no data and no stuff bit, and the intermission. At the highest
     * bit rate a bit takes a microsecond. */
    EMPTY_FRAME_BITS = 47,
    /* Most messages of a car have a cycle between these. */
    CYCLE_MIN_US = 900,
    CYCLE_MAX_US = 5000000,
};

struct id_pace {
    double first_at;
    double last_at;
    long gaps;
};

/* Of the frames on the first frame's bus. Times are in the stamps' own unit, and leave out steps
 * back, so that a clock that loops has its true pace. */
struct pace {
    struct survey survey;
    long lines_max;
    struct log_entry first;
    struct trend trend;
    long frames;
    double elapsed;
    double bits; /* of all but the last */
    double last_bits;
    GHashTable *ids;
    double cycle; /* the median over the IDs that repeat; 0 if none does */
};

static void note_id(struct pace *pace, uint32_t id)
{
    struct id_pace *own = g_hash_table_lookup(pace->ids, GUINT_TO_POINTER(id));

    if (own != NULL) {
        own->last_at = pace->elapsed;
        own->gaps++;
    } else if (g_hash_table_size(pace->ids) < IDS_JUDGED_MAX) {
        own = g_new0(struct id_pace, 1);
        own->first_at = pace->elapsed;
        g_hash_table_insert(pace->ids, GUINT_TO_POINTER(id), own);
    }
}

static bool take_entry(void *context, const struct log_entry *entry)
{
    struct pace *pace = context;

    if (entry != NULL && pace->frames == 0) {
        pace->first = *entry;
        pace->trend.last_us = entry->time_us;
    }
    if (entry != NULL && strcmp(entry->iface, pace->first.iface) == 0) {
        pace->elapsed += (double)MAX(0, entry->time_us - pace->trend.last_us);
        trend_add(&pace->trend, entry->time_us);
        pace->frames++;
        pace->bits += pace->last_bits;
        pace->last_bits = EMPTY_FRAME_BITS + (entry->frame.fd ? 0 : 8 * entry->frame.length);
        note_id(pace, entry->frame.id);
    }
    return pace->survey.reading.position.line < pace->lines_max;
}

static double median_cycle(GHashTable *ids)
{
    g_autoptr(GArray) cycles = g_array_new(false, false, sizeof(double));
    GHashTableIter iterator;
    void *item;

    g_hash_table_iter_init(&iterator, ids);
    while (g_hash_table_iter_next(&iterator, NULL, &item)) {
        const struct id_pace *own = item;

        if (own->gaps > 0) {
            double cycle = (own->last_at - own->first_at) / (double)own->gaps;

            g_array_append_val(cycles, cycle);
        }
    }
    g_array_sort(cycles, lowest_first);
    return cycles->len > 0 ? g_array_index(cycles, double, cycles->len / 2) : 0;
}

/* The stamps are taken as they stand. `is_whole` is for all lines, not only the first. */
static bool measure(struct pace *pace, const struct log_reading *reading, struct lines *lines,
                    bool is_whole, struct problem *problem)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    bool done = true;

    *pace = (struct pace){.lines_max = is_whole ? LONG_MAX : STAMPS_JUDGED, .ids = ids};
    survey_start(&pace->survey, reading, NULL);
    pace->survey.reading.request.stamps = STAMPS_ABSOLUTE;
    if (is_whole) {
        done = survey_all_lines(&pace->survey, lines, take_entry, pace, problem);
    } else {
        survey_first_lines(&pace->survey, lines, take_entry, pace);
    }
    interpreter_clear(&pace->survey.interpreter);
    pace->cycle = median_cycle(ids);
    pace->ids = NULL;
    return done;
}

static bool is_too_fast(const struct pace *pace, double unit_us)
{
    return pace->frames >= FRAMES_JUDGED_MIN && pace->elapsed > 0 &&
           (pace->elapsed * unit_us < pace->bits * 0.9 ||
            (pace->cycle > 0 && pace->cycle * unit_us < CYCLE_MIN_US));
}

static bool fits(const struct pace *pace, double unit_us)
{
    return !is_too_fast(pace, unit_us) && pace->cycle * unit_us <= CYCLE_MAX_US;
}

static bool is_unix_ms(const struct pace *pace)
{
    return pace->first.time_us >= UNIX_MS_FIRST && pace->first.time_us < UNIX_MS_LAST &&
           fits(pace, US_PER_MS) && pace->cycle <= 2 * US_PER_MS;
}

static bool doubts_unit(const struct pace *pace, const struct log_request *request)
{
    return pace->survey.interpreter.format == &savvycan_lines && request->time_unit_ns == 0 &&
           request->stamps != STAMPS_RELATIVE && (is_too_fast(pace, 1) || is_unix_ms(pace));
}

static bool doubts_gaps(const struct pace *pace, const struct log_request *request)
{
    return pace->survey.interpreter.dialect.stamps_are_gaps && request->stamps == STAMPS_AS_FOUND &&
           only_rises(&pace->trend);
}

static bool settle_unit(const struct pace *pace, struct log_reading *reading,
                        struct problem *problem)
{
    bool is_ms = fits(pace, US_PER_MS);
    g_autofree char *doubt =
        is_unix_ms(pace)
            ? g_strdup("its stamps look like Unix time in milliseconds")
            : g_strdup_printf(
                  "as microseconds its stamps put %ld frames in %.3f ms, and no car's CAN "
                  "bus is that fast",
                  pace->frames, pace->elapsed / US_PER_MS);

    if (!is_unix_ms(pace) && is_ms == fits(pace, US_PER_S)) {
        return fail(problem, "%s; name their unit: --time-unit ms, or s, or us", doubt);
    }
    reading->request.time_unit_ns = is_ms ? NS_PER_MS : NS_PER_S;
    log_warn(reading, "%s, so they are read as with --time-unit %s", doubt, is_ms ? "ms" : "s");
    return true;
}

bool settle_clock_reading(struct log_reading *reading, struct lines *lines, struct problem *problem)
{
    struct log_request *request = &reading->request;
    struct pace pace;

    measure(&pace, reading, lines, false, problem);
    /* The start alone may mislead: an adapter that is opened empties its buffer at once. */
    if ((doubts_unit(&pace, request) || doubts_gaps(&pace, request)) &&
        !measure(&pace, reading, lines, true, problem)) {
        return false;
    }
    if (doubts_gaps(&pace, request)) {
        request->stamps = STAMPS_ABSOLUTE;
        log_warn(reading, "it calls its times relative, but they keep rising as gaps do not, so "
                          "they are read as with --stamps absolute");
    }
    return !doubts_unit(&pace, request) || settle_unit(&pace, reading, problem);
}
