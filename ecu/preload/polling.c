/* poll, select and epoll: each asks the kernel without waiting, and waits on the bench. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "preload/descriptors.h"

struct watch {
    int (*ask)(void *context); /* returns as poll does */
    void *context;
    bool has_kernel_fds;
    int64_t timeout_ns;
    const sigset_t *mask;
};

static int watch(const struct watch *watch)
{
    /* A real time-out is never exact, and libev spins after one that is. */
    int64_t deadline_ns = watch->timeout_ns > 0 ? deadline_after(watch->timeout_ns + NS_PER_US) : 0;
    struct wait wait = {.for_progress = watch->has_kernel_fds, .mask = watch->mask};

    for (;;) {
        wait.deadline_ns = deadline_ns;
        descriptors_show(&wait);

        int ready = watch->ask(watch->context);

        if (ready != 0 || now_ns() >= deadline_ns) {
            if (!wait.is_retry) {
                count_busy_call();
            }
            return ready;
        }
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
    }
}

static int64_t timeout_of_ms(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER_NS : timeout_ms * NS_PER_MS;
}

static int64_t timeout_of(const struct timespec *timeout)
{
    return timeout == NULL ? NEVER_NS : timespec_ns(timeout);
}

static bool needs_kernel(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);

    return descriptor == NULL || !descriptor->kind->is_socket;
}

struct polled {
    struct pollfd *fds;
    nfds_t count;
};

static int ask_poll(void *context)
{
    const struct polled *polled = context;

    return REAL(poll)(polled->fds, polled->count, 0);
}

static int watch_poll(struct polled polled, int64_t timeout_ns, const sigset_t *mask)
{
    bool has_kernel_fds = false;

    for (nfds_t i = 0; i < polled.count; i++) {
        has_kernel_fds |= needs_kernel(polled.fds[i].fd);
    }
    return watch(&(struct watch){ask_poll, &polled, has_kernel_fds, timeout_ns, mask});
}

EXPORT int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    return on_bench() ? watch_poll((struct polled){fds, count}, timeout_of_ms(timeout_ms), NULL)
                      : REAL(poll)(fds, count, timeout_ms);
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    return on_bench() ? watch_poll((struct polled){fds, count}, timeout_of(timeout), mask)
                      : REAL(ppoll)(fds, count, timeout, mask);
}

enum {
    SETS = 3,
};

struct selected {
    int count;
    fd_set *sets[SETS];
    fd_set asked[SETS];
};

/* A caller's set may be no longer than its count needs. */
static void copy_set(fd_set *to, const fd_set *from, int count)
{
    for (int i = 0; to != NULL && from != NULL && i * NFDBITS < count; i++) {
        to->fds_bits[i] = from->fds_bits[i];
    }
}

static int ask_select(void *context)
{
    struct selected *selected = context;
    fd_set **sets = selected->sets;

    for (size_t i = 0; i < SETS; i++) {
        copy_set(sets[i], &selected->asked[i], selected->count);
    }
    return REAL(select)(selected->count, sets[0], sets[1], sets[2], &(struct timeval){0});
}

static int watch_select(struct selected *selected, int64_t timeout_ns, const sigset_t *mask)
{
    bool has_kernel_fds = false;

    selected->count = selected->count < FD_SETSIZE ? selected->count : FD_SETSIZE;
    for (size_t i = 0; i < SETS; i++) {
        copy_set(&selected->asked[i], selected->sets[i], selected->count);
        for (int fd = 0; fd < selected->count; fd++) {
            has_kernel_fds |= FD_ISSET(fd, &selected->asked[i]) && needs_kernel(fd);
        }
    }
    return watch(&(struct watch){ask_select, selected, has_kernel_fds, timeout_ns, mask});
}

EXPORT int select(int count, fd_set *restrict reads, fd_set *restrict writes,
                  fd_set *restrict errors, struct timeval *restrict timeout)
{
    if (!on_bench()) {
        return REAL(select)(count, reads, writes, errors, timeout);
    }
    int64_t timeout_ns = timeout != NULL ? timeval_ns(timeout) : NEVER_NS;
    int64_t deadline_ns = deadline_after(timeout_ns);
    int ready =
        watch_select(&(struct selected){count, .sets = {reads, writes, errors}}, timeout_ns, NULL);

    if (timeout != NULL) {
        *timeout = timeval_of(left_until(deadline_ns));
    }
    return ready;
}

EXPORT int pselect(int count, fd_set *restrict reads, fd_set *restrict writes,
                   fd_set *restrict errors, const struct timespec *restrict timeout,
                   const sigset_t *restrict mask)
{
    if (!on_bench()) {
        return REAL(pselect)(count, reads, writes, errors, timeout, mask);
    }
    return watch_select(&(struct selected){count, .sets = {reads, writes, errors}},
                        timeout_of(timeout), mask);
}

struct epolled {
    int fd;
    struct epoll_event *events;
    int count;
};

static int ask_epoll(void *context)
{
    const struct epolled *epolled = context;

    return REAL(epoll_wait)(epolled->fd, epolled->events, epolled->count, 0);
}

EXPORT int epoll_pwait2(int fd, struct epoll_event *events, int count,
                        const struct timespec *timeout, const sigset_t *mask)
{
    if (!on_bench()) {
        return REAL(epoll_pwait2)(fd, events, count, timeout, mask);
    }
    return watch(&(struct watch){ask_epoll, &(struct epolled){fd, events, count}, true,
                                 timeout_of(timeout), mask});
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout_ms,
                       const sigset_t *mask)
{
    if (!on_bench()) {
        return REAL(epoll_pwait)(fd, events, count, timeout_ms, mask);
    }
    return watch(&(struct watch){ask_epoll, &(struct epolled){fd, events, count}, true,
                                 timeout_of_ms(timeout_ms), mask});
}

EXPORT int epoll_wait(int fd, struct epoll_event *events, int count, int timeout_ms)
{
    return epoll_pwait(fd, events, count, timeout_ms, NULL);
}
