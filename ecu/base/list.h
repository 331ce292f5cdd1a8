/* A borrowed list of texts, such as the values of a repeated option. */
#pragma once

#include <stddef.h>

struct text_list {
    const char *const *items;
    size_t count;
};
