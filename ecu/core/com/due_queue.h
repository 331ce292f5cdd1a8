/* Tells which of some numbered items is due first; of equals, the lowest. It is a binary heap, so a
 * change costs the logarithm of their count. */
#pragma once

#include "core/can/arena.h"
#include "core/can/instant.h"

struct due_entry {
    int64_t due_us;
    uint32_t item;
};

struct due_queue {
    struct due_entry *entries; /* the first is due first */
    uint32_t *places;          /* of each item among them */
    uint32_t count;
};

/* Empty, with room for `capacity` items. */
struct due_queue due_queue_in(struct arena *arena, size_t capacity);

/* The next item, whose number is the count so far. */
void due_queue_add(struct due_queue *queue, int64_t due_us);
void due_queue_move(struct due_queue *queue, uint32_t item, int64_t due_us);

static inline int64_t due_queue_first_us(const struct due_queue *queue)
{
    return queue->count > 0 ? queue->entries[0].due_us : NEVER_US;
}
