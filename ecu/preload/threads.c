/* A new thread gets a seat on the bench, and leaves it when it ends. */
#include "preload/threads.h"

#include <limits.h>
#include <pthread.h>

#include "preload/baton.h"

/* By seat. */
static struct own_thread {
    pthread_t handle;
    void *(*run)(void *);
    void *argument;
    sigset_t mask;
    int destructor_rounds;
} own_threads[WORLD_THREADS_MAX];

static pthread_key_t end_key;

static bool is_sibling(uint32_t seat)
{
    return world->threads[seat].used && world->threads[seat].process == me->process &&
           &world->threads[seat] != me;
}

/* The program's own destructors need the baton, so this waits for their last round. The last
 * thread keeps its seat, as the process ends with it. */
static void on_thread_end(void *thread)
{
    struct own_thread *own = thread;

    if (++own->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(end_key, own);
        return;
    }
    for (uint32_t i = 0; me != NULL && i < world->thread_count; i++) {
        if (is_sibling(i)) {
            wake(own, INT_MAX, REACH_PROCESS);
            leave_seat();
        }
    }
}

void watch_thread_end(void)
{
    static bool has_key;
    struct own_thread *own = &own_threads[me - world->threads];

    has_key = has_key || pthread_key_create(&end_key, on_thread_end) == 0;
    own->handle = pthread_self();
    own->destructor_rounds = 0;
    pthread_setspecific(end_key, own);
}

static void *run_seated(void *thread)
{
    struct own_thread *own = thread;

    take_seat((int)(own - own_threads));
    watch_thread_end();
    set_signal_mask(&own->mask);
    return own->run(own->argument);
}

EXPORT int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                          void *(*run)(void *), void *restrict argument)
{
    if (!on_bench()) {
        return REAL(pthread_create)(handle, attributes, run, argument);
    }
    int seat = world_add_thread(world, me->process);

    if (seat == NOBODY) {
        refuse("starts a thread when 255 run, which is all that the bench has");
    }
    struct own_thread *own = &own_threads[seat];

    own->run = run;
    own->argument = argument;
    block_signals(&own->mask);

    int error = REAL(pthread_create)(handle, attributes, run_seated, own);

    world->threads[seat].used = error == 0;
    own->handle = *handle;
    set_signal_mask(&own->mask);
    return error;
}

/* NOBODY if it has ended, or is the caller. */
static int seat_of(pthread_t handle)
{
    for (uint32_t i = 0; on_bench() && i < world->thread_count; i++) {
        if (is_sibling(i) && pthread_equal(own_threads[i].handle, handle)) {
            return (int)i;
        }
    }
    return NOBODY;
}

static int join(pthread_t handle, void **result, int64_t deadline_ns)
{
    struct wait wait = {.deadline_ns = deadline_ns};

    for (int seat; (seat = seat_of(handle)) != NOBODY;) {
        if (now_ns() >= deadline_ns) {
            count_busy_call();
            return ETIMEDOUT;
        }
        wait.address = &own_threads[seat];
        wait_for(&wait);
    }
    return REAL(pthread_join)(handle, result);
}

EXPORT int pthread_join(pthread_t handle, void **result)
{
    return join(handle, result, NEVER_NS);
}

EXPORT int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                const struct timespec *time)
{
    return on_bench() ? join(handle, result, deadline_at(time))
                      : REAL(pthread_clockjoin_np)(handle, result, clock, time);
}

EXPORT int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *time)
{
    return pthread_clockjoin_np(handle, result, CLOCK_REALTIME, time);
}

EXPORT int pthread_tryjoin_np(pthread_t handle, void **result)
{
    int error = pthread_timedjoin_np(handle, result, &(struct timespec){0});

    return error == ETIMEDOUT ? EBUSY : error;
}

static void signal_thread(pthread_t handle)
{
    int seat = seat_of(handle);

    if (seat != NOBODY) {
        world->threads[seat].woken = world->threads[seat].signalled = true;
    }
}

EXPORT int pthread_cancel(pthread_t handle)
{
    signal_thread(handle);
    return REAL(pthread_cancel)(handle);
}

EXPORT int pthread_kill(pthread_t handle, int signal)
{
    signal_thread(handle);
    return REAL(pthread_kill)(handle, signal);
}
