#include "bench/programs.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/programs/runner.h"
#include "bus/kernel_frame.h"

#define DEFAULT_WATCHDOG_US (10 * US_PER_S)

struct programs {
    struct runner runner; /* the ECU's program is its first */
    int world_fd;
    char **environment;
};

static bool read_commands(const struct lineup *lineup, struct runner *runner,
                          struct problem *problem)
{
    size_t first_peer = lineup->ecu == ECU_PROGRAM;

    if (first_peer + lineup->peer_commands.count > WORLD_PROGRAMS_MAX) {
        return fail(problem, "a bench takes at most %d programs", WORLD_PROGRAMS_MAX);
    }
    for (size_t i = 0; i < first_peer + lineup->peer_commands.count; i++) {
        bool is_peer = i >= first_peer;
        struct program *program = &runner->programs[runner->count++];

        program->index = (int)i;
        if (!program_command_read(&program->command,
                                  is_peer ? lineup->peer_commands.items[i - first_peer]
                                          : lineup->ecu_command,
                                  problem)) {
            return fail_in(problem, is_peer ? "--peer" : "--ecu", 0);
        }
    }
    return true;
}

static void clear_commands(struct runner *runner)
{
    for (size_t i = 0; i < runner->count; i++) {
        program_command_clear(&runner->programs[i].command);
    }
}

bool programs_check(const struct lineup *lineup, struct problem *problem)
{
    struct runner runner = {0};
    bool sound = read_commands(lineup, &runner, problem);

    clear_commands(&runner);
    return sound;
}

static bool create_world(struct programs *programs, struct problem *problem)
{
    int fd = programs->world_fd = memfd_create(WORLD_NAME, MFD_CLOEXEC);
    struct world *world = MAP_FAILED;

    if (fd >= 0 && ftruncate(fd, sizeof *world) == 0) {
        world = mmap(NULL, sizeof *world, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    }
    if (world == MAP_FAILED) {
        fail_outside(problem, "cannot share memory with the programs: %s", strerror(errno));
        return false;
    }
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);

    world->bytes = sizeof *world;
    world->ending_program = NOBODY;
    programs->runner.world = world;
    programs->environment = program_environment(path, problem);
    return programs->environment != NULL;
}

static void free_programs(struct programs *programs)
{
    struct runner *runner = &programs->runner;

    if (runner->world != NULL) {
        for (size_t i = 0; i < runner->count; i++) {
            program_kill(&runner->programs[i], runner->world);
        }
        munmap(runner->world, sizeof *runner->world);
    }
    if (programs->world_fd >= 0) {
        close(programs->world_fd);
    }
    clear_commands(runner);
    g_free(runner->stop_cause);
    g_strfreev(programs->environment);
    g_free(programs);
}

static void on_printed(void *bench, int64_t time_us, const char *program, const char *text)
{
    BENCH_NOTIFY((struct bench *)bench, printed, time_us, program, text)
}

static void halt_if_stopped(struct bench *bench, int64_t time_us)
{
    const struct runner *runner = &bench->programs->runner;

    if (runner->stop_cause != NULL && !bench_is_halted(bench)) {
        bench->halt = (struct halt){g_strdup(runner->stop_cause), time_us};
    }
}

static void run_until(struct bench *bench, int64_t horizon_us)
{
    struct runner *runner = &bench->programs->runner;

    if (runner->stop_cause == NULL) {
        runner->world->now_us = later_us(runner->world->now_us, bench->now_us);
        runner_run(runner, horizon_us);
        halt_if_stopped(bench, runner->world->now_us);
    }
}

static bool is_unpowered(const struct bench *bench, size_t index)
{
    return index == 0 && bench->program_unpowered;
}

bool programs_start(struct bench *bench, struct problem *problem)
{
    const struct lineup *lineup = &bench->lineup;
    struct programs *programs = g_new0(struct programs, 1);
    struct runner *runner = &programs->runner;

    programs->world_fd = -1;
    runner->watchdog_us = lineup->watchdog_us > 0 ? lineup->watchdog_us : DEFAULT_WATCHDOG_US;
    runner->context = bench;
    runner->printed = on_printed;

    bool started = read_commands(lineup, runner, problem) && create_world(programs, problem);

    for (size_t i = 0; started && i < runner->count; i++) {
        runner->world->programs[i].debugger =
            lineup->wait_for_debugger ? DEBUGGER_WANTED : DEBUGGER_NONE;
        started = is_unpowered(bench, i) || program_start(&runner->programs[i], runner->world,
                                                          programs->environment, problem);
    }
    if (!started) {
        free_programs(programs);
        return false;
    }
    bench->programs = programs;
    run_until(bench, bench->now_us);
    return true;
}

bool programs_end(struct bench *bench, struct problem *problem)
{
    struct runner *runner = &bench->programs->runner;
    bool worked = true;

    /* After a crash, another may not have had the time. */
    for (size_t i = 0; worked && runner->stop_cause == NULL && i < runner->count; i++) {
        worked = runner->world->programs[i].opened_socket || is_unpowered(bench, i) ||
                 fail(problem, "%s never opened a CAN socket, so the run says nothing about it",
                      runner->programs[i].command.name);
    }
    for (size_t i = 0; i < runner->count; i++) {
        runner_end(runner, &runner->programs[i], true);
    }
    /* A failure that comes to light only now must not pass either. */
    if (runner->stop_cause != NULL && (runner->is_refusal || !bench_is_halted(bench))) {
        worked = fail(problem, "%s", runner->stop_cause);
    }
    g_clear_pointer(&bench->programs, free_programs);
    return worked;
}

void programs_power_ecu(struct bench *bench, bool powered)
{
    struct programs *programs = bench->programs;
    struct runner *runner = &programs->runner;
    struct problem problem;

    if (powered != bench->program_unpowered || runner->stop_cause != NULL) {
        return;
    }
    bench->program_unpowered = !powered;
    runner->world->now_us = later_us(runner->world->now_us, bench->now_us);
    if (!powered) {
        runner_end(runner, &runner->programs[0], false);
    } else if (program_start(&runner->programs[0], runner->world, programs->environment,
                             &problem)) {
        run_until(bench, bench->now_us);
    } else {
        runner->stop_cause = g_strdup(problem.text);
        runner->is_refusal = true;
    }
    halt_if_stopped(bench, bench->now_us);
}

static int64_t deadline_us(const struct bench *bench)
{
    if (bench->programs == NULL || bench->programs->runner.stop_cause != NULL) {
        return NEVER_US;
    }
    const struct world *world = bench->programs->runner.world;

    return world->outbox_count > 0 ? world->now_us : world_deadline_us(world);
}

/* Until another member has work, nothing can reach the programs. So they move the clock themselves,
 * and a wake-up in which they send nothing costs no turn. */
static bool run_ahead(struct bench *bench, int64_t until_us, int64_t *goal_us)
{
    int64_t others_us = NEVER_US;

    for (size_t i = 0; i < bench->member_count; i++) {
        if (bench->members[i] != &user_programs) {
            others_us = earlier_us(others_us, bench->members[i]->deadline_us(bench));
        }
    }
    if (bench->port != NULL) {
        until_us = earlier_us(until_us, bench->port->present_us);
    }
    int64_t horizon_us = earlier_us(others_us - 1, until_us);

    if (horizon_us < bench->now_us || deadline_us(bench) > horizon_us) {
        return true;
    }
    const struct world *world = bench->programs->runner.world;

    if (world->outbox_count == 0) {
        run_until(bench, horizon_us);
    }
    *goal_us = bench_is_halted(bench)
                   ? bench->halt.time_us
                   : earlier_us(deadline_us(bench), earlier_us(others_us, until_us));
    return true;
}

static void work(struct bench *bench)
{
    struct world *world = bench->programs->runner.world;

    if (world->outbox_count == 0) {
        run_until(bench, bench->now_us);
    }
    for (size_t i = 0; i < MIN(world->outbox_count, WORLD_OUTBOX_FRAMES); i++) {
        const struct world_frame *sent = &world->outbox[i];
        struct frame frame = frame_from_kernel(&sent->raw, sent->fd ? CANFD_MTU : CAN_MTU);
        bool from_ecu = bench->lineup.ecu == ECU_PROGRAM && sent->program == 0;

        bench_transmit(bench,
                       &(struct transmission){&user_programs, from_ecu ? FROM_ECU : FROM_PEER,
                                              bench->now_us, &frame, .delivery = DELIVER_IN_ORDER});
    }
    world->outbox_count = 0;
}

static void receive(struct bench *bench, const struct transmission *sent)
{
    const struct frame *frame = sent->frame;

    if (bench->programs == NULL || bench->programs->runner.stop_cause != NULL) {
        return;
    }
    struct world_frame queued = {
        .raw = frame_to_kernel(frame),
        .fd = frame->fd,
        .program = NOBODY,
        .socket = NOBODY,
        .time_us = sent->time_us,
    };

    world_deliver(bench->programs->runner.world, &queued);
}

const struct member user_programs = {
    .pace = run_ahead, .deadline_us = deadline_us, .work = work, .receive = receive};
