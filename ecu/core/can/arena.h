/* Divides one block of the caller's memory into arrays, since the core allocates nothing. A module
 * lays its arrays out in one function, and runs that with no memory to learn how much it needs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct arena {
    void *storage; /* aligned as by malloc; NULL only counts */
    size_t used_bytes;
};

static inline void *arena_take(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t start = arena->used_bytes;

    arena->used_bytes +=
        (count * item_bytes + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
    return arena->storage != NULL ? (uint8_t *)arena->storage + start : NULL;
}

/* Points `array` at room for `count` items. */
#define ARENA_TAKE(arena, array, count) ((array) = arena_take(arena, count, sizeof *(array)))
