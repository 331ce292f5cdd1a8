/* The memory that the bench shares with the library in its programs: one clock, one bus, and one
 * baton. Only the thread with the baton runs, or writes here, so there are no locks, and no order
 * is left to the kernel. A thread that must wait passes the baton to the one that has waited
 * longest and can go on. If none can, the clock jumps to the earliest deadline. The bench gets the
 * baton back when there are frames for it, or at the horizon that it has set. Needs libc alone. */
#pragma once

#include <linux/can.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "core/can/instant.h"

#define WORLD_VARIABLE "FANECU_BENCH" /* holds the path of this memory */
#define WORLD_NAME "fanecu-bench"

enum {
    WORLD_THREADS_MAX = 256,
    WORLD_PROCESSES_MAX = 64, /* a bit for each of these, and for each socket */
    WORLD_SOCKETS_MAX = 64,
    WORLD_PROGRAMS_MAX = 16,
    WORLD_FILTERS_MAX = 512, /* as in the kernel */
    WORLD_QUEUE_FRAMES = 1024,
    WORLD_OUTBOX_FRAMES = 64,
    WORLD_INTERFACES_MAX = 16,
    WORLD_INTERFACE_NAME_BYTES = 16,
    WORLD_PATH_BYTES = 48,

    /* The library's own descriptors lie above those that a program is likely to choose. */
    WORLD_FIRST_FD = 500,

    THREAD_OF_BENCH = 0,
    NOBODY = -1,
};

/* Which threads of other processes an address wakes. Memory that they share may lie at another
 * address in each, so all of the same reach are woken. */
enum reach {
    REACH_PROCESS,   /* none */
    REACH_LOCKERS,   /* those that just try their lock again */
    REACH_LISTENERS, /* those that return to the program: of conditions and futexes */
};

struct world_thread {
    _Atomic uint32_t has_baton; /* a futex */
    bool used;
    int process;
    pid_t tid;
    uint64_t ticket; /* the lowest has waited longest */

    /* It can go on if it is woken, or at its deadline. */
    bool woken;
    bool signalled;
    int64_t deadline_us;
    uint64_t sockets;  /* a frame for one of these wakes it */
    uintptr_t address; /* of the lock or the like that it waits for; may be 0 */
    enum reach reach;
    bool awaits_progress;   /* it asks the kernel again whenever another thread has run */
    uint64_t seen_progress; /* when it last asked */
};

enum end_order {
    END_NOT,
    END_BY_SIGNAL, /* if it handles one */
    END_NOW,
};

struct world_process {
    bool used;
    int program;
    pid_t pid;
    enum end_order end_order;
    atomic_bool exiting;
};

enum {
    DEBUGGER_NONE,
    DEBUGGER_WANTED,
    DEBUGGER_AWAITED,
    DEBUGGER_INVITED, /* the user has been told */
};

struct world_program {
    char output_path[WORLD_PATH_BYTES]; /* of the pipe that it prints to */
    char lifeline_path[WORLD_PATH_BYTES];
    bool fenced; /* off from the kernel's CAN */
    bool opened_socket;
    _Atomic uint32_t debugger; /* a futex */
    int interface;             /* the one that it uses; 0 for none yet */
    uint64_t random_state;
};

struct world_frame {
    struct canfd_frame raw;
    bool fd;
    int program; /* its sender, or NOBODY */
    int socket;
    int64_t time_us;
};

struct world_socket {
    uint64_t holders; /* processes; 0 if it is free */
    bool bound;
    bool takes_fd;
    bool takes_own;
    bool joins_filters;
    bool loops_back;
    uint32_t filter_count;
    uint32_t first, count; /* of its queue */
    uint32_t arrivals, drops;
    uint32_t shown_arrivals; /* by the descriptor that stands in for it */
    bool shown_readable;
    struct can_filter filters[WORLD_FILTERS_MAX];
    struct world_frame queue[WORLD_QUEUE_FRAMES];
};

struct world {
    uint32_t bytes; /* its size, by which a library of another version is found out */
    _Atomic int64_t now_us;
    int64_t horizon_us; /* the programs may move the clock up to here */
    _Atomic int holder;
    _Atomic uint32_t spawning; /* a futex: a new process is not yet in the table */
    uint64_t next_ticket;
    uint64_t progress;
    int ending_program; /* which alone runs, and unheard; or NOBODY */
    bool printed;       /* the bench must stamp it before the clock moves */

    atomic_bool refused;
    int refused_program;
    char refusal[256]; /* what it did, to follow its name */

    char interfaces[WORLD_INTERFACES_MAX][WORLD_INTERFACE_NAME_BYTES];
    uint32_t thread_count, socket_count; /* none beyond these has been used */
    uint32_t outbox_count;
    struct world_program programs[WORLD_PROGRAMS_MAX];
    struct world_process processes[WORLD_PROCESSES_MAX];
    struct world_frame outbox[WORLD_OUTBOX_FRAMES];
    struct world_thread threads[WORLD_THREADS_MAX];
    struct world_socket sockets[WORLD_SOCKETS_MAX];
};

static inline uint64_t world_bit(int index)
{
    return UINT64_C(1) << index;
}

/* A thread that is ready to run, or a process with one. Both return the thread, or NOBODY. */
int world_add_thread(struct world *world, int process);
int world_add_process(struct world *world, int program);

/* Drops its sockets, and its threads but `kept_thread`, which may be NOBODY. */
void world_empty_process(struct world *world, int process, int kept_thread);

/* Has each of its threads look for pending signals. */
void world_signal_process(struct world *world, int process);

/* When a thread can next run: now or earlier if one can already. */
int64_t world_deadline_us(const struct world *world);

/* Who gets the baton. It may move the clock. */
int world_choose_thread(struct world *world);

/* Queues it on each socket that takes it. */
void world_deliver(struct world *world, const struct world_frame *frame);
