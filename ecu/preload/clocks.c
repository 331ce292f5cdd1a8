/* The calls that tell the time, and those that sleep. */
#include <sched.h>
#include <sys/times.h>
#include <unistd.h>

#include "preload/baton.h"

static int64_t start_ns(clockid_t clock)
{
    bool is_realtime = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                       clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
    bool is_cpu_time =
        clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;

    if (is_cpu_time) {
        return 0;
    }
    return is_realtime ? REALTIME_START_NS : MONOTONIC_START_NS;
}

static int64_t read_clock_ns(clockid_t clock)
{
    count_clock_read();
    return start_ns(clock) + now_ns();
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!on_bench()) {
        return REAL(clock_gettime)(clock, time);
    }
    *time = timespec_of(read_clock_ns(clock));
    return 0;
}

EXPORT int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    if (!on_bench()) {
        return REAL(gettimeofday)(time, zone);
    }
    if (zone != NULL) {
        *(struct timezone *)zone = (struct timezone){0};
    }
    *time = timeval_of(read_clock_ns(CLOCK_REALTIME));
    return 0;
}

EXPORT time_t time(time_t *copy)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    if (copy != NULL) {
        *copy = now.tv_sec;
    }
    return now.tv_sec;
}

EXPORT int timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

EXPORT clock_t clock(void)
{
    if (!on_bench()) {
        return REAL(clock)();
    }
    return (clock_t)(read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) / (NS_PER_S / CLOCKS_PER_SEC));
}

EXPORT clock_t times(struct tms *used)
{
    if (!on_bench()) {
        return REAL(times)(used);
    }
    int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
    clock_t ticks = (clock_t)(read_clock_ns(CLOCK_MONOTONIC) / tick_ns);

    *used = (struct tms){.tms_utime = (clock_t)(now_ns() / tick_ns)};
    return ticks;
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left)
{
    if (!on_bench()) {
        return REAL(clock_nanosleep)(clock, flags, time, left);
    }
    if (!is_valid_timespec(time)) {
        return EINVAL;
    }
    bool absolute = (flags & TIMER_ABSTIME) != 0;
    struct wait wait = {.deadline_ns =
                            absolute ? deadline_at(time) : deadline_after(timespec_ns(time))};
    enum wait_end end;

    if (wait.deadline_ns <= now_ns()) {
        count_busy_call();
    }
    while ((end = wait_for(&wait)) == WAIT_WOKEN) {
    }
    if (end == WAIT_INTERRUPTED && !absolute && left != NULL) {
        *left = timespec_of(left_until(wait.deadline_ns));
    }
    return end == WAIT_INTERRUPTED ? EINTR : 0;
}

EXPORT int nanosleep(const struct timespec *span, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);

    return error == 0 ? 0 : fail_with(error);
}

EXPORT int usleep(useconds_t span_us)
{
    struct timespec span = timespec_of(span_us * NS_PER_US);

    return nanosleep(&span, NULL);
}

EXPORT unsigned sleep(unsigned span_s)
{
    struct timespec span = timespec_of(span_s * NS_PER_S);

    return nanosleep(&span, &span) == 0 ? 0 : (unsigned)span.tv_sec;
}

EXPORT int sched_yield(void)
{
    if (!on_bench()) {
        return REAL(sched_yield)();
    }
    count_busy_call();
    yield_baton();
    return 0;
}
