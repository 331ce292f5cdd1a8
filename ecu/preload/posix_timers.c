/* The timers that signal or call: timer_create, setitimer and alarm. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/timer.h"

struct posix_timer {
    struct timer timer;
    struct sigevent event;
};

static void *call_function(void *copy)
{
    struct sigevent event = *(struct sigevent *)copy;

    free(copy);
    event.sigev_notify_function(event.sigev_value);
    return NULL;
}

static void start_call(const struct sigevent *event)
{
    struct sigevent *copy = malloc(sizeof *copy);
    pthread_t thread;

    if (copy != NULL) {
        *copy = *event;
    }
    if (copy == NULL || pthread_create(&thread, NULL, call_function, copy) != 0) {
        refuse("has a timer come due, and the machine has no thread left for it");
    }
    pthread_detach(thread);
}

static void expire(struct timer *timer)
{
    const struct sigevent *event = &((struct posix_timer *)timer)->event;
    siginfo_t info = {.si_signo = event->sigev_signo, .si_code = SI_TIMER};

    info.si_value = event->sigev_value;
    if (event->sigev_notify == SIGEV_THREAD) {
        start_call(event);
    } else if (event->sigev_notify == SIGEV_THREAD_ID) {
        world_signal_process(world, me->process);
        REAL(syscall)(SYS_rt_tgsigqueueinfo, getpid(), event->_sigev_un._tid, info.si_signo, &info);
    } else if (event->sigev_notify == SIGEV_SIGNAL) {
        world_signal_process(world, me->process);
        REAL(syscall)(SYS_rt_sigqueueinfo, getpid(), info.si_signo, &info);
    }
}

EXPORT int timer_create(clockid_t clock, struct sigevent *restrict event, timer_t *restrict id)
{
    if (!on_bench()) {
        return REAL(timer_create)(clock, event, id);
    }
    struct posix_timer *own = malloc(sizeof *own);
    struct sigevent usual = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM, .sigev_value.sival_ptr = own};

    if (own == NULL) {
        return -1;
    }
    *own = (struct posix_timer){.timer.expire = expire, .event = event != NULL ? *event : usual};
    *id = own;
    return 0;
}

static int set_timer(struct timer *timer, const struct itimerspec *setting, bool absolute,
                     struct itimerspec *before)
{
    if (!schedule_set(&timer->schedule, setting, absolute, before)) {
        return -1;
    }
    timer_update(timer);
    return 0;
}

EXPORT int timer_settime(timer_t id, int flags, const struct itimerspec *restrict setting,
                         struct itimerspec *restrict before)
{
    return on_bench() ? set_timer(id, setting, (flags & TIMER_ABSTIME) != 0, before)
                      : REAL(timer_settime)(id, flags, setting, before);
}

EXPORT int timer_gettime(timer_t id, struct itimerspec *setting)
{
    if (!on_bench()) {
        return REAL(timer_gettime)(id, setting);
    }
    count_busy_call();
    *setting = schedule_get(&((struct timer *)id)->schedule);
    return 0;
}

/* A handler takes no time, so it is never behind. */
EXPORT int timer_getoverrun(timer_t id)
{
    return on_bench() ? 0 : REAL(timer_getoverrun)(id);
}

EXPORT int timer_delete(timer_t id)
{
    if (!on_bench()) {
        return REAL(timer_delete)(id);
    }
    set_timer(id, &(struct itimerspec){0}, false, NULL);
    free(id);
    return 0;
}

static struct posix_timer interval_timers[] = {
    [ITIMER_REAL] = {{.expire = expire}, {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM}},
    [ITIMER_VIRTUAL] = {{.expire = expire},
                        {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM}},
};

/* ITIMER_PROF stays the kernel's, for profilers. */
static bool is_ours(__itimer_which_t which)
{
    return on_bench() && (which == ITIMER_REAL || which == ITIMER_VIRTUAL);
}

EXPORT int getitimer(__itimer_which_t which, struct itimerval *setting)
{
    if (!is_ours(which)) {
        return REAL(getitimer)(which, setting);
    }
    struct itimerspec now;

    timer_gettime(&interval_timers[which], &now);
    *setting = (struct itimerval){timeval_of(timespec_ns(&now.it_interval)),
                                  timeval_of(timespec_ns(&now.it_value))};
    return 0;
}

EXPORT int setitimer(__itimer_which_t which, const struct itimerval *restrict setting,
                     struct itimerval *restrict before)
{
    if (!is_ours(which)) {
        return REAL(setitimer)(which, setting, before);
    }
    struct itimerspec wanted = {0};

    if (setting != NULL) {
        wanted.it_interval = timespec_of(timeval_ns(&setting->it_interval));
        wanted.it_value = timespec_of(timeval_ns(&setting->it_value));
    }
    if (before != NULL) {
        getitimer(which, before);
    }
    return set_timer(&interval_timers[which].timer, &wanted, false, NULL);
}

EXPORT unsigned alarm(unsigned span_s)
{
    struct itimerval before = {0};

    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = timeval_of(span_s * NS_PER_S)}, &before);
    return (unsigned)before.it_value.tv_sec + (before.it_value.tv_usec > 0);
}

EXPORT useconds_t ualarm(useconds_t span_us, useconds_t interval_us)
{
    struct itimerval setting = {timeval_of(interval_us * NS_PER_US),
                                timeval_of(span_us * NS_PER_US)};
    struct itimerval before = {0};

    setitimer(ITIMER_REAL, &setting, &before);
    return (useconds_t)(timeval_ns(&before.it_value) / NS_PER_US);
}
