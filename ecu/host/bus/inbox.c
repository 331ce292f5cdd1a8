#include "host/bus/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "host/text/allocate.h"

enum {
    INBOX_FRAMES = 16384, /* only a long stall touches more than the first page of them */
};

void inbox_init(struct inbox *inbox, const struct id_filter *filters, size_t filter_count)
{
    *inbox = (struct inbox){.arrivals = allocate(INBOX_FRAMES * sizeof *inbox->arrivals)};
    if (filters != NULL) {
        inbox->filters = allocate((filter_count + 1) * sizeof *filters);
        inbox->filter_count = filter_count;
        memcpy(inbox->filters, filters, filter_count * sizeof *filters);
    }
}

void inbox_free(struct inbox *inbox)
{
    free(inbox->filters);
    free(inbox->arrivals);
}

bool inbox_has_room(const struct inbox *inbox, size_t frames)
{
    return inbox->count + frames <= INBOX_FRAMES;
}

static bool is_wanted(const struct inbox *inbox, const struct frame *frame)
{
    for (size_t i = 0; i < inbox->filter_count; i++) {
        if (id_filter_matches(&inbox->filters[i], frame)) {
            return true;
        }
    }
    return inbox->filters == NULL;
}

void inbox_add(struct inbox *inbox, const struct frame *frame, int64_t clock_us, int stream)
{
    if (is_wanted(inbox, frame) && inbox_has_room(inbox, 1)) {
        inbox->arrivals[inbox->count] = (struct arrival){*frame, clock_us, stream, inbox->count};
        inbox->count++;
    }
}

void inbox_forget_stamps(struct inbox *inbox)
{
    for (size_t i = 0; i < inbox->count; i++) {
        inbox->arrivals[i].clock_us = INBOX_NO_STAMP;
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

void inbox_spread(struct inbox *inbox, int64_t from_us, int64_t until_us)
{
    struct arrival *arrivals = inbox->arrivals;

    /* A bus stamps all of its frames or none, and a stamped queue is in order already. */
    if (inbox->count == 0 || arrivals[0].clock_us != INBOX_NO_STAMP) {
        return;
    }
    qsort(arrivals, inbox->count, sizeof *arrivals, by_stream);
    for (size_t first = 0, end = 0; first < inbox->count; first = end) {
        while (end < inbox->count && arrivals[end].stream == arrivals[first].stream) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            arrivals[i].clock_us =
                from_us + (until_us - from_us) * (int64_t)(i - first + 1) / (int64_t)(end - first);
        }
    }
    qsort(arrivals, inbox->count, sizeof *arrivals, by_time);
}
