/* A ticker for each way in which one thread can wait. Usage: waits WAY */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>

#include "ticker.h"

static const struct timespec period = {0, PERIOD_NS};
static const struct itimerspec periodic = {{0, PERIOD_NS}, {0, PERIOD_NS}};

static void finish_period(void)
{
    answer_all();
    tick();
}

static long long us_of(struct timespec time)
{
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static long long monotonic_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return us_of(now);
}

static void by_usleep(void)
{
    for (;; finish_period()) {
        usleep(PERIOD_US);
    }
}

static void by_absolute_sleep(void)
{
    struct timespec due;

    clock_gettime(CLOCK_REALTIME, &due);
    for (;; finish_period()) {
        due.tv_sec += (due.tv_nsec + PERIOD_NS) / 1000000000;
        due.tv_nsec = (due.tv_nsec + PERIOD_NS) % 1000000000;
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &due, NULL);
    }
}

/* `await_frame` returns whether one has come. */
static void listen_between_ticks(int (*await_frame)(long us))
{
    for (long long due_us = monotonic_us() + PERIOD_US;; due_us += PERIOD_US) {
        for (long us; (us = (long)(due_us - monotonic_us())) > 0;) {
            if (await_frame(us)) {
                answer(0);
            }
        }
        tick();
    }
}

static volatile nfds_t one = 1; /* so that a fortified build checks */

static int await_poll(long us)
{
    struct pollfd watched[] = {{bus, POLLIN, 0}};

    return poll(watched, one, (int)((us + 999) / 1000));
}

static int await_ppoll(long us)
{
    struct pollfd watched[] = {{bus, POLLIN, 0}};

    return ppoll(watched, one, &(struct timespec){0, us * 1000}, NULL);
}

static int await_select(long us)
{
    fd_set set;

    FD_ZERO(&set);
    FD_SET(bus, &set);
    return select(bus + 1, &set, NULL, NULL, &(struct timeval){0, us}) > 0 && FD_ISSET(bus, &set);
}

static int await_receive_timeout(long us)
{
    char byte;

    setsockopt(bus, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, us}, sizeof(struct timeval));
    return recvfrom(bus, &byte, one, MSG_PEEK, NULL, NULL) > 0;
}

static void by_poll(void)
{
    listen_between_ticks(await_poll);
}

static void by_ppoll(void)
{
    listen_between_ticks(await_ppoll);
}

static void by_select(void)
{
    listen_between_ticks(await_select);
}

static void by_receive_timeout(void)
{
    listen_between_ticks(await_receive_timeout);
}

static int start_timerfd(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);

    CHECK(timerfd_settime(timer, 0, &periodic, NULL) == 0);
    return timer;
}

static void read_timerfd(int timer)
{
    unsigned long long count;

    CHECK(read(timer, &count, sizeof count) == sizeof count && count == 1);
}

static void by_timerfd(void)
{
    int timer = start_timerfd();

    for (;; finish_period()) {
        read_timerfd(timer);
    }
}

static void by_epoll(void)
{
    int timer = start_timerfd();
    int epoll = epoll_create1(0);
    struct epoll_event event;

    epoll_ctl(epoll, EPOLL_CTL_ADD, bus, &(struct epoll_event){EPOLLIN | EPOLLET, {.fd = bus}});
    epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN | EPOLLET, {.fd = timer}});
    while (epoll_wait(epoll, &event, 1, -1) == 1) {
        if (event.data.fd == bus) {
            answer_all();
        } else {
            read_timerfd(timer);
            tick();
        }
    }
}

static void on_signal(int signal)
{
    (void)signal;
}

static void start_itimer(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, PERIOD_US}, {0, PERIOD_US}}, NULL);
}

static void by_pause(void)
{
    start_itimer();
    for (;; finish_period()) {
        pause();
    }
}

static void by_interrupted_read(void)
{
    start_itimer();
    for (;; finish_period()) {
        while (answer(0)) {
        }
        CHECK(errno == EINTR);
    }
}

static sigset_t start_posix_timer(void)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 42};
    static timer_t timer;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &periodic, NULL) == 0);
    return set;
}

static void by_sigwait(void)
{
    sigset_t set = start_posix_timer();
    siginfo_t info;

    for (;; finish_period()) {
        CHECK(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_value.sival_int == 42);
    }
}

static void by_sigsuspend(void)
{
    sigset_t set = start_posix_timer();

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigemptyset(&set);
    for (;; finish_period()) {
        sigsuspend(&set);
    }
}

static void by_signalfd(void)
{
    sigset_t set = start_posix_timer();
    int fd = signalfd(-1, &set, 0);
    struct signalfd_siginfo info;

    for (;; finish_period()) {
        CHECK(read(fd, &info, sizeof info) == sizeof info);
    }
}

static void by_child_and_pipe(void)
{
    int ends[2];
    char byte;

    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        while (nanosleep(&period, NULL) == 0 && write(ends[1], "", 1) == 1) {
        }
    }
    for (;; finish_period()) {
        CHECK(read(ends[0], &byte, 1) == 1);
    }
}

static void by_child_that_ends(void)
{
    for (;; finish_period()) {
        if (fork() == 0) {
            _exit(nanosleep(&period, NULL));
        }
        CHECK(wait(NULL) > 0);
    }
}

static void by_polled_clock(void)
{
    for (long long due_us = monotonic_us() + PERIOD_US;;) {
        answer_all();
        if (monotonic_us() >= due_us) {
            due_us += PERIOD_US;
            tick();
        }
    }
}

enum {
    CLOCKS = 9,
};

static void read_clocks(long long us[CLOCKS])
{
    static const clockid_t ids[] = {CLOCK_REALTIME, CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_COARSE,
                                    CLOCK_BOOTTIME, CLOCK_PROCESS_CPUTIME_ID};
    struct timespec now;
    struct timeval day;
    struct tms used;

    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        clock_gettime(ids[i], &now);
        *us++ = us_of(now);
    }
    gettimeofday(&day, NULL);
    *us++ = day.tv_sec * 1000000LL + day.tv_usec;
    timespec_get(&now, TIME_UTC);
    *us++ = us_of(now);
    *us++ = clock();
    *us = times(&used) * 1000000LL / sysconf(_SC_CLK_TCK);
    CHECK(time(NULL) == day.tv_sec);
}

static void by_every_clock(void)
{
    long long before_us[CLOCKS];
    long long after_us[CLOCKS];

    for (;; finish_period()) {
        read_clocks(before_us);
        nanosleep(&period, NULL);
        read_clocks(after_us);
        for (size_t i = 0; i < CLOCKS; i++) {
            CHECK(after_us[i] - before_us[i] == PERIOD_US);
        }
    }
}

/* No ticker: for the benchmark. */
static void idle(void)
{
    while (usleep(1000) == 0) {
    }
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        {"usleep", by_usleep},
        {"absolute-sleep", by_absolute_sleep},
        {"poll", by_poll},
        {"ppoll", by_ppoll},
        {"select", by_select},
        {"receive-timeout", by_receive_timeout},
        {"timerfd", by_timerfd},
        {"epoll", by_epoll},
        {"pause", by_pause},
        {"interrupted-read", by_interrupted_read},
        {"sigwait", by_sigwait},
        {"sigsuspend", by_sigsuspend},
        {"signalfd", by_signalfd},
        {"child-and-pipe", by_child_and_pipe},
        {"child-that-ends", by_child_that_ends},
        {"polled-clock", by_polled_clock},
        {"every-clock", by_every_clock},
        {"idle", idle},
        {NULL, NULL},
    };

    (void)argc;
    bus = open_on("can0");
    return run_way(ways, argv[1]);
}
