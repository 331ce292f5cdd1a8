#include "bus/rx_queue.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum {
    RX_QUEUE_FRAMES = 16384, /* only a long stall touches more than the first page of them */
};

void rx_queue_init(struct rx_queue *rx_queue, const struct id_filter *filters, size_t filter_count)
{
    *rx_queue =
        (struct rx_queue){.arrivals = g_malloc0(RX_QUEUE_FRAMES * sizeof *rx_queue->arrivals)};
    if (filters != NULL) {
        rx_queue->filters = g_malloc0((filter_count + 1) * sizeof *filters);
        rx_queue->filter_count = filter_count;
        memcpy(rx_queue->filters, filters, filter_count * sizeof *filters);
    }
}

void rx_queue_free(struct rx_queue *rx_queue)
{
    free(rx_queue->filters);
    free(rx_queue->arrivals);
}

bool rx_queue_has_room(const struct rx_queue *rx_queue, size_t frames)
{
    return rx_queue->count + frames <= RX_QUEUE_FRAMES;
}

static bool is_wanted(const struct rx_queue *rx_queue, const struct frame *frame)
{
    for (size_t i = 0; i < rx_queue->filter_count; i++) {
        if (id_filter_matches(&rx_queue->filters[i], frame)) {
            return true;
        }
    }
    return rx_queue->filters == NULL;
}

void rx_queue_add(struct rx_queue *rx_queue, const struct frame *frame, int64_t clock_us,
                  int stream)
{
    if (is_wanted(rx_queue, frame) && rx_queue_has_room(rx_queue, 1)) {
        rx_queue->arrivals[rx_queue->count] =
            (struct arrival){*frame, clock_us, stream, rx_queue->count};
        rx_queue->count++;
    }
}

void rx_queue_forget_stamps(struct rx_queue *rx_queue)
{
    for (size_t i = 0; i < rx_queue->count; i++) {
        rx_queue->arrivals[i].clock_us = RX_QUEUE_NO_STAMP;
    }
}

static int compare(int64_t left, int64_t right, const struct arrival *a, const struct arrival *b)
{
    if (left != right) {
        return left < right ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static int by_stream(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;

    return compare(a->stream, b->stream, a, b);
}

static int by_time(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;

    return compare(a->clock_us, b->clock_us, a, b);
}

void rx_queue_spread(struct rx_queue *rx_queue, int64_t from_us, int64_t until_us)
{
    struct arrival *arrivals = rx_queue->arrivals;

    /* A bus stamps all of its frames or none, and a stamped queue is in order already. */
    if (rx_queue->count == 0 || arrivals[0].clock_us != RX_QUEUE_NO_STAMP) {
        return;
    }
    qsort(arrivals, rx_queue->count, sizeof *arrivals, by_stream);
    for (size_t first = 0, end = 0; first < rx_queue->count; first = end) {
        while (end < rx_queue->count && arrivals[end].stream == arrivals[first].stream) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            arrivals[i].clock_us =
                from_us + (until_us - from_us) * (int64_t)(i - first + 1) / (int64_t)(end - first);
        }
    }
    qsort(arrivals, rx_queue->count, sizeof *arrivals, by_time);
}
