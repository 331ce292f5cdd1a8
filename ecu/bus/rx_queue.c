#include "bus/rx_queue.h"

enum {
    RX_QUEUE_FRAMES = 16384,
};

void rx_queue_init(struct rx_queue *queue, const struct id_filter *filters, size_t filter_count)
{
    *queue = (struct rx_queue){.entries = g_array_new(false, false, sizeof(struct rx_entry))};
    if (filters != NULL) {
        queue->filters = g_array_new(false, false, sizeof *filters);
        g_array_append_vals(queue->filters, filters, (guint)filter_count);
    }
}

void rx_queue_free(struct rx_queue *queue)
{
    g_clear_pointer(&queue->filters, g_array_unref);
    g_array_unref(queue->entries);
}

bool rx_queue_has_room(const struct rx_queue *queue, size_t frames)
{
    return queue->entries->len + frames <= RX_QUEUE_FRAMES;
}

static bool is_wanted(const GArray *filters, const struct frame *frame)
{
    for (size_t i = 0; filters != NULL && i < filters->len; i++) {
        if (id_filter_matches(&g_array_index(filters, struct id_filter, i), frame)) {
            return true;
        }
    }
    return filters == NULL;
}

void rx_queue_add(struct rx_queue *queue, const struct frame *frame, int64_t clock_us, int stream)
{
    if (is_wanted(queue->filters, frame) && rx_queue_has_room(queue, 1)) {
        g_array_append_vals(queue->entries, &(struct rx_entry){*frame, clock_us, stream}, 1);
    }
}

void rx_queue_forget_stamps(struct rx_queue *queue)
{
    for (size_t i = 0; i < queue->entries->len; i++) {
        rx_queue_at(queue, i)->clock_us = RX_QUEUE_NO_STAMP;
    }
}

static int by_stream(const void *left, const void *right)
{
    const struct rx_entry *a = left;
    const struct rx_entry *b = right;

    return a->stream - b->stream;
}

static int by_time(const void *left, const void *right)
{
    const struct rx_entry *a = left;
    const struct rx_entry *b = right;

    return (a->clock_us > b->clock_us) - (a->clock_us < b->clock_us);
}

void rx_queue_spread(struct rx_queue *queue, int64_t from_us, int64_t until_us)
{
    size_t count = queue->entries->len;

    /* A bus stamps all of its frames or none, and a stamped queue is in order already. */
    if (count == 0 || rx_queue_at(queue, 0)->clock_us != RX_QUEUE_NO_STAMP) {
        return;
    }
    g_array_sort(queue->entries, by_stream); /* a stable sort */
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_stream(rx_queue_at(queue, first), rx_queue_at(queue, end)) == 0) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            rx_queue_at(queue, i)->clock_us =
                from_us + (until_us - from_us) * (int64_t)(i - first + 1) / (int64_t)(end - first);
        }
    }
    g_array_sort(queue->entries, by_time);
}
