/* Growing arrays. */
#pragma once

#include <glib.h>

/* Returns the array with room for a zeroed item at index `count`. An array that starts as NULL
 * and grows only this way needs no capacity field: it doubles when `count` is a power of two. */
void *grow_array(void *items, size_t count, size_t item_bytes);
