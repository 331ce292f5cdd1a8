#include "setup/map/traffic.h"

#include "core/can/instant.h"

enum {
    GAPS_KEPT = 2048,
    GAPS_MIN = 2,
    PAUSE_GAPS = 4, /* a pause is longer than this many of the longer gaps */
};

static void free_kind(void *kind)
{
    frame_sample_free(((struct frame_kind *)kind)->sample);
    g_free(kind);
}

static void free_id(void *data)
{
    struct id_traffic *id = data;

    g_array_unref(id->gaps_us);
    g_ptr_array_unref(id->kinds);
    g_free(id);
}

struct traffic *traffic_new(void)
{
    struct traffic traffic = {.by_id = g_hash_table_new(NULL, NULL),
                              .ids = g_ptr_array_new_with_free_func(free_id)};

    return g_memdup2(&traffic, sizeof traffic);
}

void traffic_free(struct traffic *traffic)
{
    if (traffic != NULL) {
        g_hash_table_unref(traffic->by_id);
        g_ptr_array_unref(traffic->ids);
        g_free(traffic);
    }
}

static void *key_of(const struct frame *frame)
{
    return GUINT_TO_POINTER(frame->id << 1 | frame->extended);
}

const struct id_traffic *traffic_of(const struct traffic *traffic, const struct frame *frame)
{
    return g_hash_table_lookup(traffic->by_id, key_of(frame));
}

static struct frame_kind *kind_for(struct id_traffic *id, const struct frame *frame)
{
    struct frame_kind *kind;

    for (size_t i = 0; i < id->kinds->len; i++) {
        kind = id->kinds->pdata[i];
        if (kind->usual.length == frame->length) {
            return kind;
        }
    }
    kind = g_malloc0(sizeof *kind + frame->length * sizeof kind->byte_counts[0]);
    kind->usual = *frame;
    kind->sample = frame_sample_new(NULL, id_filter_exact(frame->id, frame->extended));
    g_ptr_array_add(id->kinds, kind);
    return kind;
}

static unsigned commonness(const struct frame_kind *kind, const struct frame *frame)
{
    unsigned sum = 0;

    for (size_t i = 0; i < frame->length; i++) {
        sum += kind->byte_counts[i][frame->data[i]];
    }
    return sum;
}

/* The commonest bytes of different frames may make a value that never was, so one frame is kept. */
static void add_to_kind(struct frame_kind *kind, const struct frame *frame)
{
    if (++kind->frames > UINT16_MAX) {
        return;
    }
    for (size_t i = 0; i < frame->length; i++) {
        kind->byte_counts[i][frame->data[i]]++;
    }
    if (commonness(kind, frame) > commonness(kind, &kind->usual)) {
        kind->usual = *frame;
    }
    frame_sample_add(kind->sample, frame);
}

void traffic_add(struct traffic *traffic, const struct frame *frame, int64_t now_us)
{
    struct id_traffic *id = g_hash_table_lookup(traffic->by_id, key_of(frame));

    traffic->end_us = now_us;
    if (id == NULL && traffic->ids->len == TRAFFIC_IDS_MAX) {
        traffic->has_too_many_ids = true;
        return;
    }
    if (id == NULL) {
        id = g_new(struct id_traffic, 1);
        *id = (struct id_traffic){*frame, .first_us = now_us,
                                  .gaps_us = g_array_new(false, false, sizeof(int64_t)),
                                  .kinds = g_ptr_array_new_with_free_func(free_kind)};
        g_hash_table_insert(traffic->by_id, key_of(frame), id);
        g_ptr_array_add(traffic->ids, id);
    } else if (id->gaps_us->len < GAPS_KEPT) {
        g_array_append_vals(id->gaps_us, &(int64_t){now_us - id->last_us}, 1);
    }
    id->frames++;
    id->last_us = now_us;
    add_to_kind(kind_for(id, frame), frame);
}

const struct frame_kind *usual_kind(const struct id_traffic *id)
{
    const struct frame_kind *usual = id->kinds->pdata[0];

    for (size_t i = 1; i < id->kinds->len; i++) {
        const struct frame_kind *kind = id->kinds->pdata[i];

        usual = kind->frames > usual->frames ? kind : usual;
    }
    return usual;
}

static int compare_gaps(const void *one, const void *other)
{
    int64_t difference_us = *(const int64_t *)one - *(const int64_t *)other;

    return (difference_us > 0) - (difference_us < 0);
}

/* Of those from `low_us` to `high_us`. Returns how many these are. */
static size_t average(const GArray *gaps_us, int64_t low_us, int64_t high_us, int64_t *mean_us)
{
    int64_t sum_us = 0;
    size_t count = 0;

    for (size_t i = 0; i < gaps_us->len; i++) {
        int64_t gap_us = g_array_index(gaps_us, int64_t, i);

        if (gap_us >= low_us && gap_us <= high_us) {
            sum_us += gap_us;
            count++;
        }
    }
    *mean_us = count > 0 ? sum_us / (int64_t)count : 0;
    return count;
}

struct cycle cycle_of(const struct id_traffic *id)
{
    g_autoptr(GArray) gaps_us = g_array_copy(id->gaps_us);
    struct cycle cycle = {0};

    if (gaps_us->len < GAPS_MIN) {
        return cycle;
    }
    g_array_sort(gaps_us, compare_gaps);
    int64_t median_us = g_array_index(gaps_us, int64_t, gaps_us->len / 2);
    int64_t longer_us = g_array_index(gaps_us, int64_t, gaps_us->len * 9 / 10);
    size_t near =
        average(gaps_us, median_us - median_us / 3, median_us + median_us / 3, &cycle.mean_us);

    cycle.is_even = median_us >= US_PER_MS / 2 && near * 10 >= (size_t)gaps_us->len * 6;
    if (!cycle.is_even) {
        /* A logger that stamps in batches leaves most gaps at 0. */
        average(gaps_us, 0, PAUSE_GAPS * MAX(longer_us, US_PER_S / 4), &cycle.mean_us);
    }
    return cycle;
}
