/* Programs that end, crash, or cannot work on the bench. Usage: troubles WAY */
#include <linux/can/bcm.h>
#include <linux/filter.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

#include "ticker.h"

static volatile sig_atomic_t flag;

static void run_until(int ms)
{
    bus = open_on("can0");
    usleep((useconds_t)ms * 1000);
    printf("at %d ms\n", ms);
}

static void crash(void)
{
    run_until(1234);
    fputs("last words", stderr);
    raise(SIGSEGV);
}

static void leave(void)
{
    run_until(500);
    exit(3);
}

static void overflow(void)
{
    char *volatile bytes = malloc(4);

    run_until(300);
    printf("%d\n", bytes[4]); /* NOLINT: the fault that a sanitizer is to find */
    pause();
}

static void spin(void)
{
    run_until(200);
    while (!flag) {
    }
}

static void wait_in_stdio(void)
{
    int ends[2];

    run_until(200);
    CHECK(pipe(ends) == 0 && getc(fdopen(ends[0], "r")) != EOF);
}

static void play_ping_pong(void)
{
    int ends[2];
    char ball = 0;

    run_until(200);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);

    int end = ends[fork() == 0];

    CHECK(end == ends[0] || write(end, &ball, 1) == 1);
    while (read(end, &ball, 1) == 1 && write(end, &ball, 1) == 1) {
    }
}

static void count(void)
{
    for (int line = 0; line < 30000; line++) {
        printf("line %d\n", line);
    }
}

static void print_much(void)
{
    count();
    run_until(700);
    pause();
}

static void sleep_long(void)
{
    sleep(1000);
}

static void open_isotp(void)
{
    socket(PF_CAN, SOCK_DGRAM, CAN_ISOTP);
}

static void open_j1939(void)
{
    socket(PF_CAN, SOCK_DGRAM, CAN_J1939);
}

static void filter_with_bcm(void)
{
    struct bcm_msg_head head = {.opcode = RX_SETUP, .can_id = 0x123};

    CHECK(write(socket(PF_CAN, SOCK_DGRAM, CAN_BCM), &head, sizeof head) > 0);
}

static void read_from_bcm(void)
{
    struct bcm_msg_head head;

    CHECK(read(socket(PF_CAN, SOCK_DGRAM, CAN_BCM), &head, sizeof head) > 0);
}

static void attach_bpf(void)
{
    struct sock_fprog program = {1, &(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0)};

    setsockopt(open_on("can0"), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program);
}

static void open_many_sockets(void)
{
    for (int i = 0; i < 100; i++) {
        open_on("can0");
    }
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

static void start_many_threads(void)
{
    pthread_t thread;

    for (int i = 0; i < 300; i++) {
        pthread_create(&thread, NULL, rest, NULL);
    }
}

static void start_many_processes(void)
{
    for (int i = 0; i < 100 && fork() > 0; i++) {
    }
    pause();
}

static void open_two_buses(void)
{
    open_on("can0");
    open_on("can1");
}

static void open_past_libc(void)
{
    syscall(SYS_socket, PF_CAN, SOCK_RAW, CAN_RAW);
}

static void on_signal(int signal)
{
    flag = signal;
}

static void shut_down_slowly(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    run_until(0);
    while (!flag) {
        pause();
    }
    usleep(300000);
    fclose(fopen("shut-down", "w"));
}

static void never_shut_down(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    for (run_until(0);;) {
        pause();
    }
}

/* Its child does as a daemon would. It writes both numbers to a file, and spins. */
static void stray(void)
{
    pid_t child = fork();

    if (child == 0) {
        setsid();
        closefrom(0);
        pause();
    }
    run_until(1);

    FILE *file = fopen("pids.new", "w");

    fprintf(file, "%d %d", getpid(), child);
    fclose(file);
    rename("pids.new", "pids");
    spin();
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        {"crash", crash},
        {"leave", leave},
        {"overflow", overflow},
        {"spin", spin},
        {"stdio", wait_in_stdio},
        {"ping-pong", play_ping_pong},
        {"count", count},
        {"print-much", print_much},
        {"sleep", sleep_long},
        {"isotp", open_isotp},
        {"j1939", open_j1939},
        {"bcm-filter", filter_with_bcm},
        {"bcm-read", read_from_bcm},
        {"bpf", attach_bpf},
        {"many-sockets", open_many_sockets},
        {"many-threads", start_many_threads},
        {"many-processes", start_many_processes},
        {"two-buses", open_two_buses},
        {"past-libc", open_past_libc},
        {"shut-down-slowly", shut_down_slowly},
        {"never-shut-down", never_shut_down},
        {"stray", stray},
        {NULL, NULL},
    };

    (void)argc;
    return run_way(ways, argv[1]);
}
