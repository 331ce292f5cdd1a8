/* <threads.h>. In libc these go to its own pthread functions, past ours. The types are the same. */
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "preload/preload.h"

static int status_of(int error)
{
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

struct start {
    thrd_start_t run;
    void *argument;
};

static void *run_start(void *allocated)
{
    struct start start = *(struct start *)allocated;

    free(allocated);
    return (void *)(intptr_t)start.run(start.argument); /* NOLINT(performance-no-int-to-ptr) */
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    struct start *start = malloc(sizeof *start);

    if (start == NULL) {
        return thrd_nomem;
    }
    *start = (struct start){run, argument};

    int error = pthread_create(thread, NULL, run_start, start);

    if (error != 0) {
        free(start);
    }
    return status_of(error);
}

EXPORT int thrd_join(thrd_t thread, int *result)
{
    void *returned = NULL;
    int error = pthread_join(thread, &returned);

    if (result != NULL) {
        *result = (int)(intptr_t)returned;
    }
    return status_of(error);
}

EXPORT int thrd_sleep(const struct timespec *span, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);

    return error == EINTR ? -1 : -2 * (error != 0);
}

EXPORT void thrd_yield(void)
{
    sched_yield();
}

EXPORT int mtx_lock(mtx_t *mutex)
{
    return status_of(pthread_mutex_lock((void *)mutex));
}

EXPORT int mtx_timedlock(mtx_t *restrict mutex, const struct timespec *restrict time)
{
    return status_of(pthread_mutex_timedlock((void *)mutex, time));
}

EXPORT int mtx_trylock(mtx_t *mutex)
{
    return status_of(pthread_mutex_trylock((void *)mutex));
}

EXPORT int mtx_unlock(mtx_t *mutex)
{
    return status_of(pthread_mutex_unlock((void *)mutex));
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return status_of(pthread_cond_wait((void *)condition, (void *)mutex));
}

EXPORT int cnd_timedwait(cnd_t *restrict condition, mtx_t *restrict mutex,
                         const struct timespec *restrict time)
{
    return status_of(pthread_cond_timedwait((void *)condition, (void *)mutex, time));
}

EXPORT int cnd_signal(cnd_t *condition)
{
    return status_of(pthread_cond_signal((void *)condition));
}

EXPORT int cnd_broadcast(cnd_t *condition)
{
    return status_of(pthread_cond_broadcast((void *)condition));
}
