/* Mutexes, conditions, semaphores and their kin. libc keeps their state; only the waiting is ours.
 */
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>

#include "preload/baton.h"

static const struct timespec long_ago;

/* Returns false once it is too late to try again. */
static bool await_release(struct wait *wait, const void *lock, const struct timespec *time)
{
    wait->deadline_ns = deadline_at(time);
    wait->address = lock;
    wait->reach = REACH_LOCKERS;
    wait->uncancellable = true;
    if (now_ns() >= wait->deadline_ns) {
        count_busy_call();
        return false;
    }
    wait_for(wait);
    return true;
}

static int released(const void *lock, int result)
{
    if (on_bench()) {
        wake(lock, INT_MAX, REACH_LOCKERS);
    }
    return result;
}

/* Unlike a try, a lock that has timed out already still finds a thread's deadlock with itself. */
static int lock_mutex(pthread_mutex_t *mutex, const struct timespec *time)
{
    struct wait wait = {0};
    int error;

    while ((error = REAL(pthread_mutex_timedlock)(mutex, &long_ago)) == ETIMEDOUT &&
           await_release(&wait, mutex, time)) {
    }
    return error;
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return on_bench() ? lock_mutex(mutex, NULL) : REAL(pthread_mutex_lock)(mutex);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *restrict mutex, clockid_t clock,
                                   const struct timespec *restrict time)
{
    return on_bench() ? lock_mutex(mutex, time) : REAL(pthread_mutex_clocklock)(mutex, clock, time);
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *restrict mutex,
                                   const struct timespec *restrict time)
{
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

static int tried(bool failed, int result)
{
    if (failed && on_bench()) {
        count_busy_call();
    }
    return result;
}

EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    int error = REAL(pthread_mutex_trylock)(mutex);

    return tried(error == EBUSY, error);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    return released(mutex, REAL(pthread_mutex_unlock)(mutex));
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    while (pthread_spin_trylock(lock) == EBUSY) {
        sched_yield();
    }
    return 0;
}

static int lock_rwlock(pthread_rwlock_t *lock, bool writes, const struct timespec *time)
{
    struct wait wait = {0};
    int error;

    while ((error = (writes ? pthread_rwlock_trywrlock : pthread_rwlock_tryrdlock)(lock)) ==
           EBUSY) {
        if (!await_release(&wait, lock, time)) {
            return ETIMEDOUT;
        }
    }
    return error;
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return on_bench() ? lock_rwlock(lock, false, NULL) : REAL(pthread_rwlock_rdlock)(lock);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return on_bench() ? lock_rwlock(lock, true, NULL) : REAL(pthread_rwlock_wrlock)(lock);
}

EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *restrict lock, clockid_t clock,
                                      const struct timespec *restrict time)
{
    return on_bench() ? lock_rwlock(lock, false, time)
                      : REAL(pthread_rwlock_clockrdlock)(lock, clock, time);
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *restrict lock, clockid_t clock,
                                      const struct timespec *restrict time)
{
    return on_bench() ? lock_rwlock(lock, true, time)
                      : REAL(pthread_rwlock_clockwrlock)(lock, clock, time);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *restrict lock,
                                      const struct timespec *restrict time)
{
    return pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, time);
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *restrict lock,
                                      const struct timespec *restrict time)
{
    return pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, time);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    return released(lock, REAL(pthread_rwlock_unlock)(lock));
}

/* glibc keeps PTHREAD_PROCESS_SHARED in the lowest bit there. */
static enum reach reach_of(const pthread_cond_t *condition)
{
    return (condition->__data.__wrefs & 1U) != 0 ? REACH_LISTENERS : REACH_PROCESS;
}

static int await_condition(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *time)
{
    struct wait wait = {.deadline_ns = deadline_at(time),
                        .address = condition,
                        .reach = reach_of(condition),
                        .uncancellable = true};

    if (wait.deadline_ns <= now_ns()) {
        count_busy_call();
        return ETIMEDOUT;
    }
    pthread_testcancel();

    int error = pthread_mutex_unlock(mutex);

    if (error != 0) {
        return error;
    }
    bool timed_out = wait_for(&wait) == WAIT_TIMED_OUT;

    error = lock_mutex(mutex, NULL);
    pthread_testcancel();
    return error == 0 && timed_out ? ETIMEDOUT : error;
}

EXPORT int pthread_cond_wait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex)
{
    return on_bench() ? await_condition(condition, mutex, NULL)
                      : REAL(pthread_cond_wait)(condition, mutex);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *restrict condition,
                                  pthread_mutex_t *restrict mutex,
                                  const struct timespec *restrict time)
{
    if (!on_bench()) {
        return REAL(pthread_cond_timedwait)(condition, mutex, time);
    }
    return has_valid_ns(time) ? await_condition(condition, mutex, time) : EINVAL;
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *restrict condition,
                                  pthread_mutex_t *restrict mutex, clockid_t clock,
                                  const struct timespec *restrict time)
{
    return on_bench() ? pthread_cond_timedwait(condition, mutex, time)
                      : REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
}

EXPORT int pthread_cond_signal(pthread_cond_t *condition)
{
    if (on_bench()) {
        wake(condition, 1, reach_of(condition));
    }
    return REAL(pthread_cond_signal)(condition);
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *condition)
{
    if (on_bench()) {
        wake(condition, INT_MAX, reach_of(condition));
    }
    return REAL(pthread_cond_broadcast)(condition);
}

static int take_semaphore(sem_t *semaphore, const struct timespec *time)
{
    struct wait wait = {.deadline_ns = deadline_at(time),
                        .address = semaphore,
                        .reach = REACH_LOCKERS,
                        .restarts = time == NULL};

    while (REAL(sem_trywait)(semaphore) != 0) {
        if (time != NULL && !has_valid_ns(time)) {
            return fail_with(EINVAL);
        }
        if (now_ns() >= wait.deadline_ns) {
            count_busy_call();
            return fail_with(ETIMEDOUT);
        }
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
    }
    return 0;
}

EXPORT int sem_wait(sem_t *semaphore)
{
    return on_bench() ? take_semaphore(semaphore, NULL) : REAL(sem_wait)(semaphore);
}

EXPORT int sem_clockwait(sem_t *restrict semaphore, clockid_t clock,
                         const struct timespec *restrict time)
{
    return on_bench() ? take_semaphore(semaphore, time)
                      : REAL(sem_clockwait)(semaphore, clock, time);
}

EXPORT int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict time)
{
    return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

EXPORT int sem_trywait(sem_t *semaphore)
{
    int result = REAL(sem_trywait)(semaphore);

    return tried(result != 0, result);
}

EXPORT int sem_post(sem_t *semaphore)
{
    return released(semaphore, REAL(sem_post)(semaphore));
}

/* libc's cannot be tried, so its state is ours too. */
struct barrier {
    unsigned wanted;
    unsigned arrived;
};

EXPORT int pthread_barrier_init(pthread_barrier_t *restrict barrier,
                                const pthread_barrierattr_t *restrict attributes, unsigned count)
{
    int sharing = PTHREAD_PROCESS_PRIVATE;

    if (!on_bench() || count == 0) {
        return REAL(pthread_barrier_init)(barrier, attributes, count);
    }
    if (attributes != NULL && pthread_barrierattr_getpshared(attributes, &sharing) == 0 &&
        sharing == PTHREAD_PROCESS_SHARED) {
        refuse("shares a barrier between processes, and the bench has them only between threads");
    }
    *(struct barrier *)barrier = (struct barrier){.wanted = count};
    return 0;
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    struct barrier *state = (void *)barrier;
    struct wait wait = {.deadline_ns = NEVER_NS, .address = barrier, .uncancellable = true};

    if (!on_bench()) {
        return REAL(pthread_barrier_wait)(barrier);
    }
    if (++state->arrived == state->wanted) {
        state->arrived = 0;
        wake(barrier, INT_MAX, REACH_PROCESS);
        return PTHREAD_BARRIER_SERIAL_THREAD;
    }
    while (!wait.was_called) {
        wait_for(&wait);
    }
    return 0;
}

EXPORT int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
    return on_bench() ? 0 : REAL(pthread_barrier_destroy)(barrier);
}
