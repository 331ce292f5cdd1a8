/* Heap memory. Running out of it ends the program, so callers need no second error path. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *allocate(size_t bytes);
char *copy_text(const char *text);

/* Returns the array with room for a zeroed item at index `count`. An array that starts as NULL
 * and grows only this way needs no capacity field: it doubles when `count` is a power of two. */
void *grow_array(void *items, size_t count, size_t item_bytes);
