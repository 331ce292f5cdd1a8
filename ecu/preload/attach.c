/* How a process finds the bench, and is tied to it. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/baton.h"
#include "preload/fence.h"
#include "preload/threads.h"
#include "vtime/lifeline.h"

struct world *world;
_Thread_local struct world_thread *me;

static int output_fd = -1;
static int lifeline_fd = -1;

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "libfanecu-preload: %s\n", why);
    REAL(_exit)(EXIT_FAILURE);
    abort();
}

static int open_own_fd(const char *path)
{
    int low = open(path, O_RDONLY | O_NONBLOCK);
    int high = REAL(fcntl)(low, F_DUPFD_CLOEXEC, WORLD_FIRST_FD);

    if (high < 0) {
        give_up("the bench has gone");
    }
    REAL(close)(low);
    return high;
}

bool is_own_fd(int fd)
{
    return fd >= 0 && (fd == output_fd || fd == lifeline_fd);
}

int last_own_fd(void)
{
    return output_fd > lifeline_fd ? output_fd : lifeline_fd;
}

/* The bench holds one for the process group. This one is for a process that leaves the group. */
void hold_lifeline(void)
{
    if (lifeline_fd >= 0) {
        REAL(close)(lifeline_fd);
    }
    lifeline_fd = open_own_fd(my_program()->lifeline_path);
    lifeline_arm(lifeline_fd, getpid());
}

bool has_printed(void)
{
    int bytes = 0;

    return REAL(syscall)(SYS_ioctl, output_fd, FIONREAD, &bytes) == 0 && bytes > 0;
}

static void map_world(const char *path)
{
    int fd = open(path, O_RDWR);
    void *memory = mmap(NULL, sizeof *world, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (memory == MAP_FAILED) {
        give_up("the bench has gone");
    }
    REAL(close)(fd);
    world = memory;
    if (world->bytes != sizeof *world) {
        give_up("this library belongs to another version of fanecu");
    }
}

/* After an exec, that is the thread which has the baton. */
static int find_seat(void)
{
    pid_t pid = getpid();
    int seat = NOBODY;

    while (world->spawning) {
        futex_wait(&world->spawning, true);
    }
    for (int i = 0; i < (int)world->thread_count; i++) {
        const struct world_thread *thread = &world->threads[i];

        if (thread->used && world->processes[thread->process].pid == pid &&
            (seat == NOBODY || i == world->holder)) {
            seat = i;
        }
    }
    return seat;
}

static void forget_seat(void)
{
    me = NULL;
}

static void attach(void)
{
    const char *path = getenv(WORLD_VARIABLE);

    if (path == NULL) {
        return;
    }
    map_world(path);

    int seat = find_seat();
    sigset_t mask;

    if (seat == NOBODY) {
        return; /* a child of system() or popen(), for which its parent waits with the baton */
    }
    block_signals(&mask);
    take_seat(seat);
    set_signal_mask(&mask);
    watch_thread_end();
    world_empty_process(world, me->process, seat);
    hold_lifeline();
    output_fd = open_own_fd(my_program()->output_path);
    pthread_atfork(NULL, NULL, forget_seat);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!my_program()->fenced) {
        my_program()->fenced = true;
        fence_off_kernel_can();
    }
}

/* Another library's constructor may call before ours has run; a sanitizer, even before libc's. */
bool on_bench(void)
{
    static bool tried;

    if (!tried && environ != NULL) {
        int error = errno;

        tried = true;
        attach();
        errno = error;
    }
    return me != NULL;
}

__attribute__((constructor)) static void start(void)
{
    on_bench();
}

void refuse(const char *deed)
{
    snprintf(world->refusal, sizeof world->refusal, "%s", deed);
    world->refused_program = me != NULL ? my_process()->program : NOBODY;
    world->refused = true;
    while (me != NULL) {
        wait_for(&(struct wait){.deadline_ns = NEVER_NS});
    }
    give_up(deed);
}
