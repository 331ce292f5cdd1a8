#include "bench/programs/program.h"

#include <limits.h>
#include <linux/futex.h>
#include <spawn.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "vtime/lifeline.h"

enum {
    LINE_BYTES_MAX = 4096,
    PIPE_BYTES = 65536,
    PERSONALITY_QUERY = -1,
    LIFELINE_FD = WORLD_FIRST_FD - 1,
};

static void close_pipes(struct program *program)
{
    for (size_t end = 0; end < 2; end++) {
        close(program->output_fds[end]);
        close(program->lifeline_fds[end]);
    }
}

/* In a process group of its own, with no input, and with signals as they are after a boot. Its
 * addresses are the same each time, since a table that is hashed by them would not be. */
static int spawn(struct program *program, char **environment)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t signals;
    unsigned long persona = (unsigned long)personality((unsigned)PERSONALITY_QUERY);

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, program->output_fds[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, program->output_fds[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, program->lifeline_fds[0], STDERR_FILENO + 1);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 2);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO + 1, LIFELINE_FD);
    posix_spawn_file_actions_addclose(&files, STDERR_FILENO + 1);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    signal(SIGCHLD, SIG_DFL); /* if we were started with it ignored, no exit status is kept */
    personality(persona | ADDR_NO_RANDOMIZE);

    int error = posix_spawn(&program->pid, program->command.path, &files, &attributes,
                            program->command.words, environment);

    personality(persona);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

bool program_start(struct program *program, struct world *world, char **environment,
                   struct problem *problem)
{
    struct world_program *shared = &world->programs[program->index];
    int thread = world_add_process(world, program->index);

    program->output_fds[0] = program->output_fds[1] = -1;
    program->lifeline_fds[0] = program->lifeline_fds[1] = -1;

    int error = thread == NOBODY ? EAGAIN : 0;

    if (error == 0 && (pipe2(program->output_fds, O_CLOEXEC) != 0 ||
                       pipe2(program->lifeline_fds, O_CLOEXEC) != 0)) {
        error = errno;
    }
    if (error == 0) {
        g_snprintf(shared->output_path, WORLD_PATH_BYTES, "/proc/%d/fd/%d", getpid(),
                   program->output_fds[0]);
        g_snprintf(shared->lifeline_path, WORLD_PATH_BYTES, "/proc/%d/fd/%d", getpid(),
                   program->lifeline_fds[0]);
        shared->fenced = false;
        world->spawning = true;
        error = spawn(program, environment);
        world->processes[world->threads[thread].process].pid = program->pid;
        world->spawning = false;
        syscall(SYS_futex, &world->spawning, FUTEX_WAKE, INT_MAX);
    }
    if (error != 0) {
        program->pid = 0;
        close_pipes(program);
        return fail(problem, "cannot start %s: %s", program->command.words[0], strerror(error));
    }
    lifeline_arm(program->lifeline_fds[0], -program->pid);
    fcntl(program->output_fds[0], F_SETFL, O_NONBLOCK);
    program->line = g_string_new("");
    return true;
}

static void end_line(struct program *program, printed_line *take, void *context)
{
    g_autofree char *text = g_utf8_make_valid(program->line->str, (gssize)program->line->len);

    take(context, program, g_strchomp(text));
    g_string_truncate(program->line, 0);
}

void program_read_output(struct program *program, bool to_the_end, printed_line *take,
                         void *context)
{
    char bytes[PIPE_BYTES];

    if (program->pid == 0) {
        return;
    }
    ssize_t count = read(program->output_fds[0], bytes, sizeof bytes);

    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] != '\n') {
            g_string_append_c(program->line, bytes[i]);
        }
        if (bytes[i] == '\n' || program->line->len == LINE_BYTES_MAX) {
            end_line(program, take, context);
        }
    }
    if (to_the_end && program->line->len > 0) {
        end_line(program, take, context);
    }
}

void program_kill(struct program *program, struct world *world)
{
    if (program->pid == 0) {
        return;
    }
    /* The first process is reaped last, so that no other can have taken its number. */
    kill(-program->pid, SIGKILL);
    kill(program->pid, SIGKILL);
    close_pipes(program);
    while (waitpid(program->pid, NULL, 0) < 0 && errno == EINTR) {
    }
    for (int i = 0; i < WORLD_PROCESSES_MAX; i++) {
        if (world->processes[i].used && world->processes[i].program == program->index) {
            world_empty_process(world, i, NOBODY);
            world->processes[i].used = false;
        }
    }
    program->pid = 0;
    g_string_free(program->line, true);
}
