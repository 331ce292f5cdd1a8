/* syscall(), through which GLib, libstdc++ and Rust wait on futexes, and libev may tell the time.
 */
#include <linux/futex.h>
#include <linux/time_types.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/baton.h"

enum {
    ARGUMENTS = 6,
};

union argument {
    long number;
    void *pointer;
};

/* A 32-bit kernel has each call that takes a time twice. */
#ifndef SYS_futex_time64
#define SYS_futex_time64 (-1)
#define SYS_clock_gettime64 (-2)
#endif

static struct timespec read_time(const void *time, bool is_wide)
{
    const struct __kernel_timespec *wide = time;
    const struct __kernel_old_timespec *old = time;

    return timespec_of(is_wide ? to_ns(wide->tv_sec, (long)wide->tv_nsec)
                               : to_ns(old->tv_sec, old->tv_nsec));
}

static long tell_time(const union argument *arguments, bool is_wide)
{
    struct timespec now;

    clock_gettime((clockid_t)arguments[0].number, &now);
    if (is_wide) {
        *(struct __kernel_timespec *)arguments[1].pointer =
            (struct __kernel_timespec){now.tv_sec, now.tv_nsec};
    } else {
        *(struct __kernel_old_timespec *)arguments[1].pointer =
            (struct __kernel_old_timespec){(long)now.tv_sec, now.tv_nsec};
    }
    return 0;
}

static long use_futex(const union argument *arguments, bool is_wide)
{
    const _Atomic uint32_t *word = arguments[0].pointer;
    long operation = arguments[1].number & FUTEX_CMD_MASK;
    struct wait wait = {.deadline_ns = NEVER_NS,
                        .address = arguments[0].pointer,
                        .reach = (arguments[1].number & FUTEX_PRIVATE_FLAG) != 0 ? REACH_PROCESS
                                                                                 : REACH_LISTENERS,
                        .uncancellable = true};

    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
        return wake(wait.address, (int)arguments[2].number, wait.reach);
    }
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) {
        refuse("uses a futex for more than to wait and to wake, which is all that the bench has");
    }
    if (*word != (uint32_t)arguments[2].number) {
        return fail_with(EAGAIN);
    }
    if (arguments[3].pointer != NULL) {
        struct timespec time = read_time(arguments[3].pointer, is_wide);

        wait.deadline_ns =
            operation == FUTEX_WAIT ? deadline_after(timespec_ns(&time)) : deadline_at(&time);
    }
    if (wait.deadline_ns <= now_ns()) {
        count_busy_call();
        return fail_with(ETIMEDOUT);
    }
    enum wait_end end = wait_for(&wait);

    return end == WAIT_WOKEN ? 0 : fail_with(end == WAIT_TIMED_OUT ? ETIMEDOUT : EINTR);
}

EXPORT long syscall(long number, ...)
{
    union argument arguments[ARGUMENTS];
    va_list list;

    va_start(list, number);
    for (size_t i = 0; i < ARGUMENTS; i++) {
        arguments[i].number = va_arg(list, long);
    }
    va_end(list);
    if (on_bench()) {
        switch (number) {
        case SYS_futex:
        case SYS_futex_time64:
            return use_futex(arguments, number != SYS_futex);
        case SYS_clock_gettime:
        case SYS_clock_gettime64:
            return tell_time(arguments, number != SYS_clock_gettime);
        case SYS_sched_yield:
            return sched_yield();
        case SYS_getrandom:
            return getrandom(arguments[0].pointer, (size_t)arguments[1].number, 0);
        default:
            break;
        }
    }
    return REAL(syscall)(number, arguments[0].number, arguments[1].number, arguments[2].number,
                         arguments[3].number, arguments[4].number, arguments[5].number);
}
