/* A child process gets a seat on the bench too, and keeps it across an exec. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload/threads.h"
#include "preload/timer.h"

static int reserve_seat(void)
{
    int thread = world_add_process(world, my_process()->program);

    if (thread == NOBODY) {
        refuse("starts a process when 64 run, or 255 threads, which is all that the bench has");
    }
    return thread;
}

static void fill_seat(int thread, pid_t pid)
{
    int process = world->threads[thread].process;

    world->processes[process].pid = pid;
    if (pid < 0) {
        world_empty_process(world, process, NOBODY);
        world->processes[process].used = false;
    }
}

EXPORT pid_t fork(void)
{
    if (!on_bench()) {
        return REAL(fork)();
    }
    int thread = reserve_seat();
    sigset_t mask;

    for (uint32_t i = 0; i < world->socket_count; i++) {
        if ((world->sockets[i].holders & world_bit(me->process)) != 0) {
            world->sockets[i].holders |= world_bit(world->threads[thread].process);
        }
    }
    block_signals(&mask);

    pid_t pid = REAL(fork)();

    if (pid == 0) {
        take_seat(thread);
        watch_thread_end();
        hold_lifeline();
        timers_forget();
    } else {
        fill_seat(thread, pid);
    }
    set_signal_mask(&mask);
    return pid;
}

/* Or the parent would sleep with the baton. */
EXPORT pid_t vfork(void)
{
    return fork();
}

static int spawn(__typeof__(&posix_spawn) real, pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *words, char *const *environment)
{
    if (!on_bench()) {
        return real(pid, path, actions, attributes, words, environment);
    }
    int thread = reserve_seat();
    pid_t child = -1;

    world->spawning = true;
    int error = real(&child, path, actions, attributes, words, environment);

    fill_seat(thread, error == 0 ? child : -1);
    world->spawning = false;
    futex_wake(&world->spawning);
    if (error == 0 && pid != NULL) {
        *pid = child;
    }
    return error;
}

EXPORT int posix_spawn(pid_t *restrict pid, const char *restrict path,
                       const posix_spawn_file_actions_t *restrict actions,
                       const posix_spawnattr_t *restrict attributes, char *const words[restrict],
                       char *const environment[restrict])
{
    return spawn(REAL(posix_spawn), pid, path, actions, attributes, words, environment);
}

EXPORT int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const words[],
                        char *const environment[])
{
    return spawn(REAL(posix_spawnp), pid, name, actions, attributes, words, environment);
}

static struct wait wait_for_child(void)
{
    return (struct wait){.deadline_ns = NEVER_NS, .for_progress = true, .restarts = true};
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    if (!on_bench()) {
        return REAL(wait4)(pid, status, options, usage);
    }
    struct wait wait = wait_for_child();
    pid_t found;

    while ((found = REAL(wait4)(pid, status, options | WNOHANG, usage)) == 0) {
        if ((options & WNOHANG) != 0) {
            count_busy_call();
            break;
        }
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
    }
    return found;
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait4(pid, status, options, NULL);
}

EXPORT pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    if (!on_bench() || (options & WNOHANG) != 0) {
        return REAL(waitid)(type, id, info, options);
    }
    struct wait wait = wait_for_child();
    siginfo_t unwanted;
    int result;

    info = info != NULL ? info : &unwanted;
    while ((result = REAL(waitid)(type, id, info, options | WNOHANG)) == 0 && info->si_pid == 0) {
        if (wait_for(&wait) == WAIT_INTERRUPTED) {
            return fail_with(EINTR);
        }
    }
    return result;
}

/* The process takes the baton to its grave. This only spares the bench a wait for its next look. */
__attribute__((destructor)) static void announce_exit(void)
{
    if (me != NULL) {
        my_process()->exiting = true;
        futex_wake(&world->threads[THREAD_OF_BENCH].has_baton);
    }
}

EXPORT void _exit(int status)
{
    announce_exit();
    REAL(_exit)(status);
    abort();
}
