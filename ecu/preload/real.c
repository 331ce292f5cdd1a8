/* Finds the functions of libc that ours hide. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "preload/preload.h"

enum {
    NAME_BYTES = 64,
};

/* A 32-bit libc has each call that takes a time twice, under names that its headers choose. */
#define HAS_TWO_TIME_SIZES (__TIMESIZE == 32)

static void *find_time64(const char *name)
{
    static const char *const endings[] = {"_time64", "64"};
    char renamed[NAME_BYTES];
    void *function = NULL;

    for (size_t i = 0; function == NULL && i < sizeof endings / sizeof *endings; i++) {
        snprintf(renamed, sizeof renamed, "__%s%s", name, endings[i]);
        function = dlsym(RTLD_NEXT, renamed);
    }
    return function;
}

void *find_real(void *_Atomic *cached, const char *name)
{
    void *function = atomic_load(cached);

    if (function != NULL) {
        return function;
    }
    if (HAS_TWO_TIME_SIZES && sizeof(time_t) == sizeof(int64_t)) {
        function = find_time64(name);
    }
    /* Before glibc 2.36, dlsym gives the oldest version, which for these has another layout. */
    if (function == NULL && strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0) {
        function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    }
    if (function == NULL) {
        function = dlsym(RTLD_NEXT, name);
    }
    atomic_store(cached, function);
    return function;
}

/* The library has the size of time that is the system's default. A program with the other size
 * would go past it, and get the real time. */
#if HAS_TWO_TIME_SIZES
#if defined(_TIME_BITS) && _TIME_BITS == 64
#define OTHER_NAME(narrow, wide) narrow
#else
#define OTHER_NAME(narrow, wide) wide
#endif

#define REFUSE_OTHER_SIZE(narrow, wide)                                                            \
    EXPORT long other_##wide(long first, long second) __asm__(OTHER_NAME(#narrow, #wide));         \
    long other_##wide(long first, long second)                                                     \
    {                                                                                              \
        if (on_bench()) {                                                                          \
            refuse("runs code that was built with another _TIME_BITS than fanecu");                \
        }                                                                                          \
        return ((long (*)(long, long))dlsym(RTLD_NEXT, OTHER_NAME(#narrow, #wide)))(first,         \
                                                                                    second);       \
    }

REFUSE_OTHER_SIZE(clock_gettime, __clock_gettime64)
REFUSE_OTHER_SIZE(gettimeofday, __gettimeofday64)
REFUSE_OTHER_SIZE(nanosleep, __nanosleep64)
REFUSE_OTHER_SIZE(time, __time64)
#endif
