#include "core/com/due_queue.h"

struct due_queue due_queue_in(struct arena *arena, size_t capacity)
{
    struct due_queue queue = {0};

    ARENA_TAKE(arena, queue.entries, capacity);
    ARENA_TAKE(arena, queue.places, capacity);
    return queue;
}

static bool goes_before(struct due_entry one, struct due_entry other)
{
    return one.due_us != other.due_us ? one.due_us < other.due_us : one.item < other.item;
}

static void put(struct due_queue *queue, uint32_t place, struct due_entry entry)
{
    queue->entries[place] = entry;
    queue->places[entry.item] = place;
}

void due_queue_move(struct due_queue *queue, uint32_t item, int64_t due_us)
{
    const struct due_entry *entries = queue->entries;
    struct due_entry moved = {due_us, item};
    uint32_t place = queue->places[item];

    for (; place > 0 && goes_before(moved, entries[(place - 1) / 2]); place = (place - 1) / 2) {
        put(queue, place, entries[(place - 1) / 2]);
    }
    for (uint32_t child = 2 * place + 1; child < queue->count; child = 2 * place + 1) {
        child += child + 1 < queue->count && goes_before(entries[child + 1], entries[child]);
        if (goes_before(moved, entries[child])) {
            break;
        }
        put(queue, place, entries[child]);
        place = child;
    }
    put(queue, place, moved);
}

void due_queue_add(struct due_queue *queue, int64_t due_us)
{
    uint32_t item = queue->count++;

    queue->places[item] = item;
    due_queue_move(queue, item, due_us);
}
