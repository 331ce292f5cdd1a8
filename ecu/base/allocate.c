#include "base/allocate.h"

#include <string.h>

void *grow_array(void *items, size_t count, size_t item_bytes)
{
    if ((count & (count - 1)) == 0) {
        items = g_realloc_n(items, count > 0 ? count * 2 : 1, item_bytes);
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}
