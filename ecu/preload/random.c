/* The kernel's random bytes, with which Python seeds itself, are the same in every run. Each
 * program has its own, or two of a kind could never settle a clash. */
#include <sys/random.h>
#include <unistd.h>

#include "preload/preload.h"

/* Knuth's MMIX generator. */
#define MULTIPLIER UINT64_C(6364136223846793005)
#define INCREMENT UINT64_C(1442695040888963407)

EXPORT ssize_t getrandom(void *bytes, size_t count, unsigned flags)
{
    if (!on_bench()) {
        return REAL(getrandom)(bytes, count, flags);
    }
    uint64_t *state = &my_program()->random_state;

    for (size_t i = 0; i < count; i++) {
        *state = *state * MULTIPLIER + INCREMENT * (uint64_t)(2 * my_process()->program + 1);
        ((uint8_t *)bytes)[i] = (uint8_t)(*state >> 56);
    }
    return (ssize_t)count;
}

EXPORT int getentropy(void *bytes, size_t count)
{
    return getrandom(bytes, count, 0) == (ssize_t)count ? 0 : -1;
}
