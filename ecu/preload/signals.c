/* Signals. A thread that waits has them all blocked, so the sender has to wake it. */
#include <unistd.h>

#include "preload/baton.h"

static void note_signal(pid_t pid)
{
    for (int i = 0; on_bench() && i < WORLD_PROCESSES_MAX; i++) {
        if (world->processes[i].used && (pid <= 0 || world->processes[i].pid == pid)) {
            world_signal_process(world, i);
        }
    }
}

EXPORT int kill(pid_t pid, int signal)
{
    if (signal != 0) {
        note_signal(pid);
    }
    return REAL(kill)(pid, signal);
}

EXPORT int killpg(pid_t group, int signal)
{
    return group < 0 ? fail_with(EINVAL) : kill(-group, signal);
}

EXPORT int sigqueue(pid_t pid, int signal, union sigval value)
{
    note_signal(pid);
    return REAL(sigqueue)(pid, signal, value);
}

static int await_handler(const sigset_t *mask)
{
    struct wait wait = {.deadline_ns = NEVER_NS, .mask = mask};

    while (wait_for(&wait) != WAIT_INTERRUPTED) {
    }
    return fail_with(EINTR);
}

EXPORT int pause(void)
{
    return on_bench() ? await_handler(NULL) : REAL(pause)();
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    return on_bench() ? await_handler(mask) : REAL(sigsuspend)(mask);
}

EXPORT int sigtimedwait(const sigset_t *restrict wanted, siginfo_t *restrict info,
                        const struct timespec *restrict timeout)
{
    if (!on_bench()) {
        return REAL(sigtimedwait)(wanted, info, timeout);
    }
    struct wait wait = {.deadline_ns =
                            timeout != NULL ? deadline_after(timespec_ns(timeout)) : NEVER_NS};
    int signal;

    while ((signal = REAL(sigtimedwait)(wanted, info, &(struct timespec){0})) < 0) {
        if (now_ns() >= wait.deadline_ns) {
            count_busy_call();
            return fail_with(EAGAIN);
        }
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
    }
    return signal;
}

EXPORT int sigwaitinfo(const sigset_t *restrict wanted, siginfo_t *restrict info)
{
    return sigtimedwait(wanted, info, NULL);
}

EXPORT int sigwait(const sigset_t *restrict wanted, int *restrict signal)
{
    while ((*signal = sigtimedwait(wanted, NULL, NULL)) < 0 && errno == EINTR) {
    }
    return *signal < 0 ? errno : 0;
}
