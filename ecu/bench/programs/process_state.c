#include "bench/programs/process_state.h"

#include <glib.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vtime/world.h"

bool process_has_ended(pid_t pid, int patience_ms)
{
    struct pollfd process = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};

    if (process.fd < 0) {
        return errno == ESRCH;
    }
    bool ended = poll(&process, 1, patience_ms) > 0;

    close(process.fd);
    return ended;
}

/* Empty if it cannot be read. A thread that has yet to start has no number. */
static char *read_proc(pid_t pid, pid_t tid, const char *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid, tid != 0 ? tid : pid, file);
    char *text;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

bool process_is_debugged(pid_t pid, pid_t tid)
{
    g_autofree char *status = read_proc(pid, tid, "status");

    return strstr(status, "\nTracerPid:\t") != NULL && strstr(status, "\nTracerPid:\t0\n") == NULL;
}

static bool is_in_state(pid_t pid, pid_t tid, char state)
{
    g_autofree char *status = read_proc(pid, tid, "status");
    const char *line = strstr(status, "\nState:\t");

    return line != NULL && line[strlen("\nState:\t")] == state;
}

static bool is_off_bench(pid_t pid)
{
    g_autofree char *maps = read_proc(pid, pid, "maps");

    return maps[0] != '\0' && strstr(maps, WORLD_NAME) == NULL;
}

bool process_sleeps_off_bench(pid_t pid)
{
    return is_in_state(pid, pid, 'S') && is_off_bench(pid);
}

static char *name_system_call(const char *line)
{
    static const struct {
        long number;
        const char *name;
    } calls[] = {
        {SYS_read, "a read inside libc, such as that of fgets"},
        {SYS_write, "a write to a full pipe or socket"},
        {SYS_futex, "a lock or a barrier inside libc"},
        {SYS_wait4, "system() or pclose()"},
        {SYS_openat, "open()"},
        {SYS_flock, "flock()"},
        {SYS_connect, "connect()"},
        {SYS_mq_timedreceive, "mq_receive()"},
        {SYS_msgrcv, "msgrcv()"},
    };
    char *end;
    long number = strtol(line, &end, 10);

    if (end == line) {
        return g_strdup("a system call");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (calls[i].number == number) {
            return g_strdup(calls[i].name);
        }
    }
    return g_strdup_printf("system call %ld", number);
}

char *process_describe_stall(pid_t pid, pid_t tid, bool passes_baton)
{
    if (is_off_bench(pid)) {
        g_autofree char *name = read_proc(pid, pid, "comm");

        return g_strdup_printf("runs %s, which has not loaded the bench's library; that one must "
                               "not be static, and needs LD_PRELOAD and " WORLD_VARIABLE " kept",
                               g_strchomp(name));
    }
    if (passes_baton) {
        return g_strdup("has threads or processes that wake each other without end");
    }
    if (is_in_state(pid, tid, 'T')) {
        return g_strdup("has been stopped by a signal");
    }
    if (!is_in_state(pid, tid, 'S')) {
        return g_strdup("runs without waiting or reading a clock. If it spins on a flag, put "
                        "sched_yield() in the loop; if it computes, lengthen --watchdog");
    }
    g_autofree char *line = read_proc(pid, tid, "syscall");
    g_autofree char *call = name_system_call(line);

    return g_strdup_printf("waits in %s, which the bench does not replace. If that wait ends by "
                           "itself, lengthen --watchdog",
                           call);
}
