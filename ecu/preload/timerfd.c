#include <sys/timerfd.h>

#include "preload/descriptors.h"
#include "preload/timer.h"

struct timerfd {
    struct descriptor descriptor;
    struct schedule schedule;
    bool shown_readable;
    int64_t shown_due_ns;
};

static const struct descriptor_kind timerfd_kind;

static ssize_t read_count(struct descriptor *descriptor, int fd, struct msghdr *message, int flags)
{
    struct schedule *schedule = &((struct timerfd *)descriptor)->schedule;
    struct wait wait = {.address = descriptor, .restarts = true};
    uint64_t count;

    if (message->msg_iovlen == 0 || message->msg_iov[0].iov_len < sizeof count) {
        return fail_with(EINVAL);
    }
    while ((count = schedule_take(schedule)) == 0) {
        if (!is_blocking(fd, flags)) {
            count_busy_call();
            return fail_with(EAGAIN);
        }
        wait.deadline_ns = schedule->runs ? schedule->due_ns : NEVER_NS;
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
        if (descriptor_at(fd) != descriptor) {
            return fail_with(EBADF); /* another thread has closed it */
        }
    }
    return (ssize_t)scatter(message, &count, sizeof count);
}

static void show_expiry(struct descriptor *descriptor, int fd, struct wait *wait)
{
    struct timerfd *timer = (void *)descriptor;
    const struct schedule *schedule = &timer->schedule;
    bool is_due = schedule->runs && schedule->due_ns <= now_ns();

    show_readable(fd, &timer->shown_readable, is_due, timer->shown_due_ns != schedule->due_ns);
    timer->shown_due_ns = schedule->due_ns;
    if (schedule->runs && !is_due && schedule->due_ns < wait->deadline_ns) {
        wait->deadline_ns = schedule->due_ns;
    }
}

static const struct descriptor_kind timerfd_kind = {.receive = read_count, .show = show_expiry};

EXPORT int timerfd_create(clockid_t clock, int flags)
{
    return on_bench() ? descriptor_open(sizeof(struct timerfd), &timerfd_kind, flags)
                      : REAL(timerfd_create)(clock, flags);
}

EXPORT int timerfd_settime(int fd, int flags, const struct itimerspec *setting,
                           struct itimerspec *before)
{
    struct timerfd *timer = descriptor_of_kind(fd, &timerfd_kind);

    if (timer == NULL) {
        return REAL(timerfd_settime)(fd, flags, setting, before);
    }
    wake(timer, 1, REACH_PROCESS);
    return schedule_set(&timer->schedule, setting, (flags & TFD_TIMER_ABSTIME) != 0, before) ? 0
                                                                                             : -1;
}

EXPORT int timerfd_gettime(int fd, struct itimerspec *setting)
{
    const struct timerfd *timer = descriptor_of_kind(fd, &timerfd_kind);

    if (timer == NULL) {
        return REAL(timerfd_gettime)(fd, setting);
    }
    *setting = schedule_get(&timer->schedule);
    count_busy_call();
    return 0;
}
