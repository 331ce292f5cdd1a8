#include "base/allocate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory)
{
    if (memory == NULL) {
        fputs("fanecu: out of memory\n", stderr);
        exit(3);
    }
    return memory;
}

void *allocate(size_t bytes)
{
    return or_exit(calloc(1, bytes > 0 ? bytes : 1));
}

char *copy_text(const char *text)
{
    return or_exit(strdup(text));
}

void *grow_array(void *items, size_t count, size_t item_bytes)
{
    if ((count & (count - 1)) == 0) {
        items = or_exit(reallocarray(items, count > 0 ? count * 2 : 1, item_bytes));
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}
