#include "preload/baton.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* More than a program makes between two waits, unless it never waits. */
    FREE_BUSY_CALLS = 1000,
    /* Python reads the clock for each lock that it takes: thousands of times, as it starts. */
    CLOCK_READS_PER_CALL = 100,
    BUSY_CALL_NS = 10000,
};

static _Thread_local unsigned busy_calls;
static _Thread_local unsigned clock_reads;
static _Thread_local bool has_spun;

void futex_wait(_Atomic uint32_t *word, uint32_t value)
{
    REAL(syscall)(SYS_futex, word, FUTEX_WAIT, value, NULL);
}

void futex_wake(_Atomic uint32_t *word)
{
    REAL(syscall)(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static void pass_baton(int thread)
{
    world->holder = thread;
    world->threads[thread].has_baton = true;
    futex_wake(&world->threads[thread].has_baton);
}

static void await_baton(void)
{
    while (!me->has_baton) {
        futex_wait(&me->has_baton, false);
    }
}

void block_signals(sigset_t *before)
{
    sigset_t all;

    sigfillset(&all);
    REAL(pthread_sigmask)(SIG_SETMASK, &all, before);
}

void set_signal_mask(const sigset_t *mask)
{
    REAL(pthread_sigmask)(SIG_SETMASK, mask, NULL);
}

void take_seat(int thread)
{
    me = &world->threads[thread];
    me->tid = gettid();
    await_baton();
}

void leave_seat(void)
{
    block_signals(NULL);
    me->used = false;
    me = NULL;
    world->progress++;
    world->printed |= has_printed();
    pass_baton(world_choose_thread(world));
}

static bool has_handler(int signal, struct sigaction *action)
{
    return sigaction(signal, NULL, action) == 0 && action->sa_handler != SIG_DFL &&
           action->sa_handler != SIG_IGN;
}

static bool is_interrupted(const struct wait *wait, const sigset_t *mask)
{
    sigset_t pending;
    struct sigaction action;

    sigpending(&pending);
    for (int signal = 1; signal < NSIG; signal++) {
        if (sigismember(&pending, signal) == 1 && sigismember(mask, signal) == 0 &&
            has_handler(signal, &action) && !(wait->restarts && (action.sa_flags & SA_RESTART))) {
            return true;
        }
    }
    return false;
}

/* Its main thread does, for as long as there is one. */
static bool speaks_for_process(void)
{
    for (uint32_t i = 0; i < world->thread_count; i++) {
        if (world->threads[i].used && world->threads[i].tid == my_process()->pid) {
            return &world->threads[i] == me;
        }
    }
    return true;
}

/* A signal that a program does not take would end it without its exit handlers, and it is those
 * that write its coverage. One that it blocks, it takes with sigwait or a signalfd. */
static void obey_end_order(const sigset_t *mask)
{
    static const int signals[] = {SIGTERM, SIGINT};
    enum end_order order = my_process()->end_order;
    struct sigaction action;

    my_process()->end_order = END_NOT;
    for (size_t i = 0; order == END_BY_SIGNAL && i < sizeof signals / sizeof *signals; i++) {
        if (has_handler(signals[i], &action) || sigismember(mask, signals[i]) == 1) {
            kill(getpid(), signals[i]);
            return;
        }
    }
    exit(EXIT_SUCCESS);
}

static void join_line(struct wait *wait)
{
    if (!wait->is_retry) {
        wait->is_retry = true;
        world->progress++;
        world->printed |= has_printed();
    }
    me->ticket = world->next_ticket++;
    me->woken = me->signalled;
    me->deadline_us =
        wait->deadline_ns >= NEVER_NS ? NEVER_US : (wait->deadline_ns + NS_PER_US - 1) / NS_PER_US;
    me->sockets = wait->sockets;
    me->address = (uintptr_t)wait->address;
    me->reach = wait->reach;
    me->awaits_progress = wait->for_progress;
    me->seen_progress = world->progress;
}

/* Returns whether a handler has cut the wait short. */
static bool let_run(int next, struct wait *wait)
{
    sigset_t before;

    block_signals(&before);
    if (&world->threads[next] != me) {
        me->has_baton = false;
        pass_baton(next);
        await_baton();
    }
    wait->was_called = wait->address != NULL && me->address == 0;
    me->address = 0;
    if (my_process()->end_order != END_NOT && speaks_for_process()) {
        obey_end_order(&before);
    }
    bool signalled = me->signalled;
    bool interrupted = signalled && is_interrupted(wait, wait->mask != NULL ? wait->mask : &before);

    me->signalled = false;
    if (signalled && wait->mask != NULL) {
        set_signal_mask(wait->mask);
    }
    set_signal_mask(&before);
    if (signalled && !wait->uncancellable) {
        pthread_testcancel();
    }
    return interrupted;
}

enum wait_end wait_for(struct wait *wait)
{
    int error = errno;
    int64_t began_ns = now_ns();
    bool interrupted = false;

    wait->was_called = false;
    /* The new mask may let in a signal that came long ago. */
    me->signalled |= wait->mask != NULL && !wait->is_retry && is_interrupted(wait, wait->mask);
    join_line(wait);

    int next = world_choose_thread(world);

    if (&world->threads[next] != me || me->signalled) {
        interrupted = let_run(next, wait);
    }
    me->address = 0;
    if (now_ns() > began_ns) {
        busy_calls = clock_reads = 0;
    }
    errno = error;
    if (interrupted) {
        return WAIT_INTERRUPTED;
    }
    return now_ns() >= wait->deadline_ns && !wait->was_called ? WAIT_TIMED_OUT : WAIT_WOKEN;
}

int wake(const void *address, int count, enum reach reach)
{
    int woken = 0;

    for (; woken < count; woken++) {
        struct world_thread *first = NULL;

        for (uint32_t i = 0; i < world->thread_count; i++) {
            struct world_thread *each = &world->threads[i];

            if (!each->used || each->address == 0) {
                continue;
            }
            if (each->process != me->process) {
                each->woken |= reach != REACH_PROCESS && each->reach == reach &&
                               world->processes[each->process].program == my_process()->program;
            } else if (each->address == (uintptr_t)address &&
                       (first == NULL || each->ticket < first->ticket)) {
                first = each;
            }
        }
        if (first == NULL) {
            break;
        }
        first->woken = true;
        first->address = 0;
    }
    return woken;
}

void count_busy_call(void)
{
    if (++busy_calls > FREE_BUSY_CALLS) {
        wait_for(&(struct wait){.deadline_ns = now_ns() + BUSY_CALL_NS, .uncancellable = true});
        busy_calls = FREE_BUSY_CALLS;
        has_spun = true;
    }
}

void count_clock_read(void)
{
    if (has_spun || ++clock_reads % CLOCK_READS_PER_CALL == 0) {
        count_busy_call();
    }
}

void yield_baton(void)
{
    wait_for(&(struct wait){.deadline_ns = now_ns(), .uncancellable = true});
}
