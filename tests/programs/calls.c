/* Checks the calls that the bench replaces, sockets for CAN aside, and prints "all hold". It runs
 * on the bench and on libc alone, so no check depends on how soon something happens.
 * Usage: calls TOPIC */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>

#include "ticker.h"

#define MOMENT_US 20000L
#define HOUR_S 3600

static const struct timespec moment = {0, MOMENT_US * 1000};

static long long now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static const struct timespec *in_a_moment(void)
{
    static struct timespec due;
    long long due_us = now_us() + MOMENT_US;

    due = (struct timespec){(time_t)(due_us / 1000000), (long)(due_us % 1000000) * 1000};
    return &due;
}

#define CHECK_AFTER_A_MOMENT(condition)                                                            \
    do {                                                                                           \
        long long start_us = now_us();                                                             \
        CHECK((condition) && now_us() - start_us >= MOMENT_US);                                    \
    } while (0)

static void on_signal(int signal)
{
    (void)signal;
}

static sigset_t block(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return set;
}

static bool is_most_of_an_hour(long long seconds)
{
    return seconds > HOUR_S / 2 && seconds <= HOUR_S;
}

static void check_timers(void)
{
    const struct itimerspec hourly = {{HOUR_S, 0}, {HOUR_S, 0}};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    sigset_t set = block(SIGUSR1);
    int fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    struct itimerspec left;
    struct itimerval interval;
    timer_t timer;
    int signal;

    CHECK(timerfd_settime(fd, 0, &hourly, NULL) == 0 && timerfd_gettime(fd, &left) == 0);
    CHECK(is_most_of_an_hour(left.it_value.tv_sec) && left.it_interval.tv_sec == HOUR_S);
    CHECK(FAILS(read(fd, &left, 8), EAGAIN) && FAILS(read(fd, &left, 4), EINVAL));
    CHECK(FAILS(timerfd_settime(fd, 0, &(struct itimerspec){.it_value = {0, -1}}, NULL), EINVAL));

    event._sigev_un._tid = gettid();
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &hourly, NULL) == 0 && timer_gettime(timer, &left) == 0);
    CHECK(is_most_of_an_hour(left.it_value.tv_sec));
    CHECK_AFTER_A_MOMENT(timer_settime(timer, 0, &(struct itimerspec){.it_value = moment}, &left) ==
                             0 &&
                         sigwait(&set, &signal) == 0);
    CHECK(signal == SIGUSR1 && left.it_interval.tv_sec == HOUR_S && timer_getoverrun(timer) == 0);
    CHECK(timer_settime(timer, 0, &hourly, NULL) == 0 && timer_delete(timer) == 0);

    CHECK(alarm(HOUR_S) == 0 && getitimer(ITIMER_REAL, &interval) == 0);
    CHECK(is_most_of_an_hour(interval.it_value.tv_sec) && is_most_of_an_hour(alarm(0)));
}

static void check_signals(void)
{
    sigset_t set = block(SIGUSR1);
    siginfo_t info;
    struct timespec left;
    sem_t never;
    int ends[2];
    char byte;

    CHECK_AFTER_A_MOMENT(FAILS(sigtimedwait(&set, &info, &moment), EAGAIN));
    CHECK(sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 7}) == 0);
    CHECK(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_value.sival_int == 7);

    CHECK(sem_init(&never, 0, 0) == 0 && pipe(ends) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    ualarm(MOMENT_US, MOMENT_US);
    CHECK(FAILS(nanosleep(&(struct timespec){HOUR_S, 0}, &left), EINTR));
    CHECK(is_most_of_an_hour(left.tv_sec) && is_most_of_an_hour(sleep(HOUR_S)));
    CHECK(FAILS(sem_wait(&never), EINTR) && FAILS(read(ends[0], &byte, 1), EINTR));
    CHECK(FAILS(read(timerfd_create(CLOCK_MONOTONIC, 0), &left, 8), EINTR));
    CHECK(FAILS(sigwaitinfo(&set, &info), EINTR) && FAILS(poll(NULL, 0, -1), EINTR));
    ualarm(0, 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static sem_t locked;

/* Holds each lock until it gets SIGUSR1, and the spin lock a moment longer. */
static void *hold_locks(void *signals)
{
    int signal;

    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_spin_lock(&spinlock);
    sem_post(&locked);
    sigwait(signals, &signal);
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_unlock(&rwlock);
    nanosleep(&moment, NULL);
    pthread_spin_unlock(&spinlock);
    return signals;
}

static void check_locks(void)
{
    sigset_t set = block(SIGUSR1);
    pthread_t holder;
    void *result = NULL;

    CHECK(sem_init(&locked, 0, 0) == 0 && pthread_spin_init(&spinlock, 0) == 0);
    CHECK(pthread_create(&holder, NULL, hold_locks, &set) == 0 && sem_wait(&locked) == 0);
    CHECK_AFTER_A_MOMENT(pthread_mutex_timedlock(&mutex, in_a_moment()) == ETIMEDOUT);
    CHECK_AFTER_A_MOMENT(pthread_rwlock_timedrdlock(&rwlock, in_a_moment()) == ETIMEDOUT);
    CHECK_AFTER_A_MOMENT(pthread_rwlock_timedwrlock(&rwlock, in_a_moment()) == ETIMEDOUT);
    CHECK_AFTER_A_MOMENT(pthread_timedjoin_np(holder, NULL, in_a_moment()) == ETIMEDOUT);
    CHECK(pthread_tryjoin_np(holder, NULL) == EBUSY);
    CHECK(FAILS(sem_timedwait(&locked, &(struct timespec){0, -1}), EINVAL));
    CHECK_AFTER_A_MOMENT(pthread_kill(holder, SIGUSR1) == 0 && pthread_spin_lock(&spinlock) == 0);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, in_a_moment()) == 0);
    CHECK(pthread_join(holder, &result) == 0 && result == &set);
}

static mtx_t c11_mutex;
static cnd_t c11_condition;
static int turn;

static void await_turn(int wanted)
{
    while (turn < wanted) {
        CHECK(cnd_wait(&c11_condition, &c11_mutex) == thrd_success);
    }
}

static int take_turn(void *unused)
{
    (void)unused;
    CHECK(mtx_lock(&c11_mutex) == thrd_success);
    await_turn(1);
    turn++;
    CHECK(cnd_signal(&c11_condition) == thrd_success && mtx_unlock(&c11_mutex) == thrd_success);
    return 5;
}

static int find_it_locked(void *unused)
{
    (void)unused;
    CHECK(mtx_trylock(&c11_mutex) == thrd_busy);
    return mtx_timedlock(&c11_mutex, in_a_moment());
}

static void check_c11_threads(void)
{
    thrd_t threads[3];
    int result;

    CHECK(mtx_init(&c11_mutex, mtx_timed) == thrd_success);
    CHECK(cnd_init(&c11_condition) == thrd_success && mtx_lock(&c11_mutex) == thrd_success);
    CHECK(thrd_create(&threads[0], take_turn, NULL) == thrd_success);
    CHECK(thrd_create(&threads[1], take_turn, NULL) == thrd_success);
    thrd_yield();
    CHECK_AFTER_A_MOMENT(cnd_timedwait(&c11_condition, &c11_mutex, in_a_moment()) == thrd_timedout);
    CHECK(thrd_create(&threads[2], find_it_locked, NULL) == thrd_success);
    CHECK(thrd_join(threads[2], &result) == thrd_success && result == thrd_timedout);
    turn = 1;
    CHECK(cnd_broadcast(&c11_condition) == thrd_success);
    await_turn(3);
    CHECK(thrd_join(threads[0], &result) == thrd_success && result == 5);
}

static void check_children(void)
{
    char *sleeper[] = {"sh", "-c", "sleep 0.02; exit 3", NULL};
    char *stayer[] = {"sleep", "3600", NULL};
    posix_spawnattr_t own_group;
    siginfo_t info;
    pid_t child;
    int status;

    CHECK(posix_spawn(&child, "/no such program", NULL, NULL, sleeper, environ) == ENOENT);
    CHECK_AFTER_A_MOMENT(posix_spawn(&child, "/bin/sh", NULL, NULL, sleeper, environ) == 0 &&
                         waitid(P_PID, (id_t)child, &info, WEXITED) == 0);
    CHECK(info.si_pid == child && info.si_status == 3);
    posix_spawnattr_init(&own_group);
    posix_spawnattr_setflags(&own_group, POSIX_SPAWN_SETPGROUP);
    CHECK(posix_spawnp(&child, "sleep", NULL, &own_group, stayer, environ) == 0);
    CHECK(waitpid(child, &status, WNOHANG) == 0 && killpg(child, SIGTERM) == 0);
    CHECK(wait3(&status, 0, NULL) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void *write_in_a_moment(void *fd)
{
    nanosleep(&moment, NULL);
    CHECK(eventfd_write(*(int *)fd, 9) == 0);
    return NULL;
}

static void check_other_sockets(void)
{
    struct sockaddr address = {.sa_family = AF_UNIX};
    socklen_t size = sizeof address;
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    struct timeval timeout = {0, 2 * MOMENT_US};
    char byte = 'x';
    struct iovec part = {&byte, 1};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};

    /* With the family alone, the kernel picks a name that no file holds. */
    CHECK(bind(listener, &address, sizeof address.sa_family) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, &address, &size) == 0 && connect(client, &address, size) == 0);

    int server = accept(listener, NULL, NULL);

    CHECK(writev(client, &part, 1) == 1 && sendmsg(client, &message, 0) == 1);
    CHECK(readv(server, &part, 1) == 1 && recvmsg(server, &message, 0) == 1 && byte == 'x');
    CHECK(FAILS(recv(server, &byte, 1, MSG_DONTWAIT), EAGAIN));
    CHECK(setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    CHECK_AFTER_A_MOMENT(FAILS(recv(server, &byte, 1, 0), EAGAIN));
}

static void check_descriptors(void)
{
    int event = eventfd(0, 0);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec left;
    pthread_t writer;
    eventfd_t count;

    CHECK_AFTER_A_MOMENT(pthread_create(&writer, NULL, write_in_a_moment, &event) == 0 &&
                         eventfd_read(event, &count) == 0 && count == 9);
    CHECK_AFTER_A_MOMENT(pselect(0, NULL, NULL, NULL, &moment, NULL) == 0);
    CHECK(FAILS(write(timer, &count, sizeof count), EINVAL));
    CHECK(dup3(timer, 100, O_CLOEXEC) == 100 && dup3(timer, 101, 0) == 101);
    closefrom(101);
    CHECK(timerfd_gettime(100, &left) == 0 && FAILS(timerfd_gettime(101, &left), EBADF));
}

static void check_raw_calls(void)
{
    int word = 0;
    struct timespec raw;
    time_t seconds;

    CHECK(time(&seconds) > 0 && syscall(SYS_clock_gettime, CLOCK_REALTIME, &raw) == 0);
    CHECK(raw.tv_sec >= seconds && raw.tv_sec <= now_us() / 1000000);
    CHECK(syscall(SYS_sched_yield) == 0 && syscall(SYS_getrandom, &raw, 4, 0) == 4);
    CHECK(FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL), EAGAIN));
    CHECK_AFTER_A_MOMENT(
        FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &moment), ETIMEDOUT));
    CHECK(FAILS(nanosleep(&(struct timespec){0, -1}, NULL), EINVAL));
}

int main(int argc, char **argv)
{
    static const struct way topics[] = {
        {"timers", check_timers},
        {"signals", check_signals},
        {"locks", check_locks},
        {"c11-threads", check_c11_threads},
        {"children", check_children},
        {"other-sockets", check_other_sockets},
        {"descriptors", check_descriptors},
        {"raw-calls", check_raw_calls},
        {NULL, NULL},
    };

    CHECK(argc == 2 && run_way(topics, argv[1]) == EXIT_SUCCESS);
    puts("all hold");
    return EXIT_SUCCESS;
}
