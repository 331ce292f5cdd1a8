#include "bench/programs/runner.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "bench/programs/process_state.h"

/* A process that crashes cannot say so, and one that prints much has to be heard. */
#define LOOK_PERIOD_MS 10
/* A longer gap between two looks means that we were stopped ourselves. */
#define LONGEST_LOOK_US US_PER_S
#define SHUTDOWN_US US_PER_S

static struct world_process *holder_of(struct world *world, int thread)
{
    return &world->processes[world->threads[thread].process];
}

static void stop(struct runner *runner, bool is_refusal, char *cause)
{
    if (runner->stop_cause != NULL) {
        g_free(cause);
        return;
    }
    runner->stop_cause = cause;
    runner->is_refusal = is_refusal;
}

struct stamp {
    struct runner *runner;
    int64_t time_us;
};

static void on_line(void *context, const struct program *program, const char *text)
{
    const struct stamp *stamp = context;
    const struct runner *runner = stamp->runner;

    if (runner->world->ending_program == NOBODY) {
        runner->printed(runner->context, stamp->time_us, program->command.name, text);
    }
}

/* The clock stands while there is output to read, so it is read first. */
static void read_output(struct runner *runner, struct program *program, bool to_the_end)
{
    program_read_output(program, to_the_end, on_line,
                        &(struct stamp){runner, runner->world->now_us});
}

static void blame_end(struct runner *runner, struct program *program)
{
    const char *name = program->command.name;
    siginfo_t end = {0};

    waitid(P_PID, (id_t)program->pid, &end, WEXITED | WNOWAIT);
    read_output(runner, program, true);

    g_autofree char *how =
        end.si_code == CLD_EXITED
            ? g_strdup_printf("exited with status %d", end.si_status)
            : g_strdup_printf("was killed by SIG%s (%s)",
                              sigabbrev_np(end.si_status) != NULL ? sigabbrev_np(end.si_status)
                                                                  : "RT",
                              strsignal(end.si_status));

    if (end.si_code != CLD_EXITED && end.si_status == SIGSYS) {
        stop(runner, true,
             g_strdup_printf("%s asked the kernel for a CAN socket, past the bench's library, and "
                             "was stopped; what it runs must not be static, and needs LD_PRELOAD "
                             "and " WORLD_VARIABLE " kept",
                             name));
    } else if (!runner->world->programs[program->index].opened_socket) {
        stop(runner, true, g_strdup_printf("%s %s before it opened a CAN socket", name, how));
    } else {
        stop(runner, false, g_strdup_printf("%s %s", name, how));
    }
}

/* Its parent gets a SIGCHLD, and its pipes close. */
static void bury(struct runner *runner, int process)
{
    struct world *world = runner->world;
    struct program *program = &runner->programs[world->processes[process].program];

    world_empty_process(world, process, NOBODY);
    world->processes[process].used = false;
    world->progress++;
    world->printed = true;
    for (int i = 0; i < WORLD_PROCESSES_MAX; i++) {
        if (world->processes[i].used && world->processes[i].program == program->index) {
            world_signal_process(world, i);
        }
    }
    if (world->processes[process].pid == program->pid && world->ending_program == NOBODY) {
        blame_end(runner, program);
    }
}

static void serve_debugger(struct runner *runner, int thread)
{
    const struct world_process *process = holder_of(runner->world, thread);
    _Atomic uint32_t *state = &runner->world->programs[process->program].debugger;

    if (*state == DEBUGGER_AWAITED) {
        *state = DEBUGGER_INVITED;
        tell_user("%s waits for a debugger: gdb -p %d",
                  runner->programs[process->program].command.name, process->pid);
    }
    if (*state == DEBUGGER_INVITED && process_is_debugged(process->pid, 0)) {
        *state = DEBUGGER_NONE;
        syscall(SYS_futex, state, FUTEX_WAKE, 1);
    }
    runner->rests = *state == DEBUGGER_INVITED ||
                    process_is_debugged(process->pid, runner->world->threads[thread].tid);
}

static bool watchdog_bites(struct runner *runner)
{
    int64_t clock_us = g_get_monotonic_time();

    runner->stall_us += earlier_us(clock_us - runner->last_look_us, LONGEST_LOOK_US);
    runner->last_look_us = clock_us;
    if (runner->rests || runner->watched_us != runner->world->now_us) {
        runner->watched_us = runner->world->now_us;
        runner->stall_us = 0;
    }
    if (runner->stall_us == 0 || runner->seen_ticket != runner->world->next_ticket) {
        runner->seen_ticket = runner->world->next_ticket;
        runner->passed_at_us = runner->stall_us;
    }
    return runner->stall_us > runner->watchdog_us;
}

static void blame_stall(struct runner *runner, int thread)
{
    const struct world_process *process = holder_of(runner->world, thread);
    struct program *program = &runner->programs[process->program];
    bool passes_baton = runner->passed_at_us > runner->watchdog_us / 2;
    g_autofree char *deed =
        process_describe_stall(process->pid, runner->world->threads[thread].tid, passes_baton);

    read_output(runner, program, true);
    stop(runner, true,
         g_strdup_printf("%s has held the clock at %.3f s for %g s of real time: it %s",
                         program->command.name, in_seconds(runner->world->now_us),
                         in_seconds(runner->watchdog_us), deed));
}

/* Returns whether the baton is ours again: its holder has died, or cannot pass it on. */
static bool look_at_holder(struct runner *runner, int thread)
{
    struct world *world = runner->world;
    struct world_process *process = holder_of(world, thread);

    read_output(runner, &runner->programs[process->program], false);
    if (process_has_ended(process->pid, process->exiting ? LOOK_PERIOD_MS : 0)) {
        /* It may have passed the baton on just before it was killed. */
        if (world->holder == thread) {
            bury(runner, world->threads[thread].process);
        }
        return world->holder == thread;
    }
    serve_debugger(runner, thread);
    /* Such as "ldconfig -p", which Python runs. The clock waits for it, and its reader must not. */
    if (process_sleeps_off_bench(process->pid) && world->holder == thread) {
        world->threads[thread].has_baton = false;
        world->threads[thread].woken = true;
        world->threads[thread].ticket = world->next_ticket++;
        world->progress++;
        return true;
    }
    return false;
}

static void lend_baton(struct runner *runner, int thread)
{
    struct world *world = runner->world;
    _Atomic uint32_t *ours = &world->threads[THREAD_OF_BENCH].has_baton;
    const struct timespec period = {.tv_nsec = LOOK_PERIOD_MS * 1000000L};
    bool taken_back = false;

    runner->rests = false;
    *ours = false;
    world->holder = thread;
    world->threads[thread].has_baton = true;
    syscall(SYS_futex, &world->threads[thread].has_baton, FUTEX_WAKE, 1);
    while (!taken_back && runner->stop_cause == NULL) {
        if (!holder_of(world, thread)->exiting &&
            syscall(SYS_futex, ours, FUTEX_WAIT, false, &period) != 0 && errno == EINTR &&
            runner->rests) {
            stop(runner, true, g_strdup("interrupted while a program stood for its debugger"));
        }
        int holder = world->holder;

        if (holder != THREAD_OF_BENCH) {
            thread = holder;
            taken_back = look_at_holder(runner, thread);
        } else {
            taken_back = *ours;
        }
        if (watchdog_bites(runner) && world->threads[thread].used) {
            blame_stall(runner, thread);
        }
    }
    if (taken_back) {
        world->holder = THREAD_OF_BENCH;
    }
}

static void heed_refusal(struct runner *runner)
{
    const struct world *world = runner->world;
    size_t index = (size_t)world->refused_program;

    stop(runner, true,
         g_strdup_printf("%s %.*s",
                         index < runner->count ? runner->programs[index].command.name : "a program",
                         (int)sizeof world->refusal, world->refusal));
}

void runner_run(struct runner *runner, int64_t horizon_us)
{
    struct world *world = runner->world;

    world->horizon_us = horizon_us;
    runner->last_look_us = g_get_monotonic_time();
    for (int next;
         runner->stop_cause == NULL && (next = world_choose_thread(world)) != THREAD_OF_BENCH;) {
        lend_baton(runner, next);
        for (size_t i = 0; world->printed && i < runner->count; i++) {
            read_output(runner, &runner->programs[i], false);
        }
        world->printed = false;
        if (world->refused) {
            heed_refusal(runner);
        }
    }
}

static void order_end(struct runner *runner, enum end_order order, int64_t horizon_us)
{
    struct world *world = runner->world;

    for (int i = 0; i < WORLD_PROCESSES_MAX; i++) {
        if (world->processes[i].used && world->processes[i].program == world->ending_program) {
            world->processes[i].end_order = order;
            world_signal_process(world, i);
        }
    }
    runner_run(runner, horizon_us);
}

void runner_end(struct runner *runner, struct program *program, bool by_signal)
{
    struct world *world = runner->world;
    uint32_t unsent = world->outbox_count;

    if (program->pid == 0) {
        return;
    }
    /* Killed from outside while it slept. */
    if (runner->stop_cause == NULL && process_has_ended(program->pid, 0)) {
        blame_end(runner, program);
    }
    read_output(runner, program, true);
    /* After a stall, somebody else has the baton. */
    if (world->holder == THREAD_OF_BENCH && !runner->is_refusal) {
        char *cause = g_steal_pointer(&runner->stop_cause);

        world->ending_program = program->index;
        world->outbox_count = 0;
        if (by_signal) {
            order_end(runner, END_BY_SIGNAL, world->now_us + SHUTDOWN_US);
        }
        order_end(runner, END_NOW, world->now_us);
        world->ending_program = NOBODY;
        world->outbox_count = unsent;
        if (cause != NULL) {
            g_free(runner->stop_cause);
            runner->stop_cause = cause;
            runner->is_refusal = false;
        }
    }
    program_kill(program, world);
}
