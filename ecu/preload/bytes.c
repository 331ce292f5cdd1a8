/* For the library alone. ThreadSanitizer watches libc's, knows nothing of the baton, and would
 * report a race in the program for each frame that we copy. `volatile` keeps the compiler from
 * turning each loop into a call of itself. */
#include <string.h>

void *memcpy(void *restrict to, const void *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ((volatile char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

void *memset(void *to, int byte, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ((volatile char *)to)[i] = (char)byte;
    }
    return to;
}
