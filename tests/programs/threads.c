/* Tickers with several threads. Usage: threads WAY */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <time.h>

#include "ticker.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static unsigned shared;

static pthread_t start(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static void *listen_for_ever(void *unused)
{
    while (answer(0)) {
    }
    return unused;
}

static struct timespec after_period(clockid_t clock)
{
    struct timespec due;

    clock_gettime(clock, &due);
    due.tv_sec += (due.tv_nsec + PERIOD_NS) / 1000000000;
    due.tv_nsec = (due.tv_nsec + PERIOD_NS) % 1000000000;
    return due;
}

static void by_condition_timeout(void)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition, &attributes);
    pthread_mutex_lock(&mutex);
    for (;; tick()) {
        struct timespec due = after_period(CLOCK_MONOTONIC);

        CHECK(pthread_cond_timedwait(&condition, &mutex, &due) == ETIMEDOUT);
    }
}

static void by_semaphore_timeout(void)
{
    for (;; tick()) {
        struct timespec due = after_period(CLOCK_REALTIME);

        CHECK(sem_timedwait(&semaphore, &due) == -1 && errno == ETIMEDOUT);
    }
}

static void on_timer(union sigval value)
{
    sem_post(value.sival_ptr);
}

static void by_timer_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &semaphore};
    static timer_t timer;

    event.sigev_notify_function = on_timer;
    CHECK(timer_create(CLOCK_REALTIME, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, PERIOD_NS}, {0, PERIOD_NS}}, NULL);
    for (;; tick()) {
        CHECK(sem_wait(&semaphore) == 0);
    }
}

/* A quarter of the period under each. */
static void *hold_each_lock(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_barrier_wait(&barrier);
    usleep(PERIOD_US / 4);
    pthread_mutex_unlock(&mutex);
    usleep(PERIOD_US / 4);
    pthread_rwlock_unlock(&rwlock);
    usleep(PERIOD_US / 4);
    pthread_barrier_wait(&barrier);
    usleep(PERIOD_US / 4);
    return unused;
}

static void by_locks_and_join(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    for (;; tick()) {
        pthread_t holder = start(hold_each_lock, NULL);

        pthread_barrier_wait(&barrier);
        CHECK(pthread_mutex_trylock(&mutex) == EBUSY && pthread_mutex_lock(&mutex) == 0);
        CHECK(pthread_rwlock_tryrdlock(&rwlock) == EBUSY && pthread_rwlock_rdlock(&rwlock) == 0);
        pthread_rwlock_unlock(&rwlock);
        pthread_mutex_unlock(&mutex);
        pthread_barrier_wait(&barrier);
        CHECK(pthread_join(holder, NULL) == 0);
    }
}

static void *sleep_long(void *unused)
{
    sleep(1000);
    return unused;
}

static void by_cancelled_thread(void)
{
    for (;; tick()) {
        pthread_t sleeper = start(sleep_long, NULL);
        void *result;

        usleep(PERIOD_US);
        pthread_cancel(sleeper);
        CHECK(pthread_join(sleeper, &result) == 0 && result == PTHREAD_CANCELED);
    }
}

static int sleep_c11(void *unused)
{
    (void)unused;
    return thrd_sleep(&(struct timespec){0, PERIOD_NS}, NULL) + 7;
}

static int tick_c11(void *unused)
{
    for (;; tick()) {
        thrd_t thread;
        int result;

        CHECK(thrd_create(&thread, sleep_c11, unused) == thrd_success);
        CHECK(thrd_join(thread, &result) == thrd_success && result == 7);
    }
    return 0;
}

static void by_c11_without_main(void)
{
    thrd_t thread;

    thrd_create(&thread, tick_c11, NULL);
    thrd_exit(0);
}

/* Both are due in the same instants, and what they send shows in which order they ran. */
static void *compete(void *id)
{
    for (;;) {
        usleep(10000);
        pthread_mutex_lock(&mutex);
        shared = shared * 31 + *(canid_t *)id;
        send_byte(bus, *(canid_t *)id, shared);
        pthread_cond_signal(&condition);
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

static void by_competing(void)
{
    static canid_t ids[] = {0x301, 0x302};

    start(compete, &ids[0]);
    start(compete, &ids[1]);
    pthread_mutex_lock(&mutex);
    for (;;) {
        pthread_cond_wait(&condition, &mutex);
        send_byte(bus, 0x300, shared ^= 0x55);
    }
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        {"condition-timeout", by_condition_timeout},
        {"semaphore-timeout", by_semaphore_timeout},
        {"timer-thread", by_timer_thread},
        {"locks-and-join", by_locks_and_join},
        {"cancelled-thread", by_cancelled_thread},
        {"c11-without-main", by_c11_without_main},
        {"competing", by_competing},
        {NULL, NULL},
    };

    (void)argc;
    bus = open_on("vcan7");
    sem_init(&semaphore, 0, 0);
    start(listen_for_ever, NULL);
    return run_way(ways, argv[1]);
}
