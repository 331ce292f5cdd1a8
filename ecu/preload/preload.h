/* The library that the bench preloads into a program. It replaces each call of libc that tells the
 * time, waits, or uses CAN. A thread that is not on the bench gets libc's own. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <time.h>

#include "vtime/world.h"

#define EXPORT __attribute__((visibility("default")))

/* The function that ours hides. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *_Atomic cached;                                                               \
        (__typeof__(&(name)))find_real(&cached, #name);                                            \
    })

void *find_real(void *_Atomic *cached, const char *name);

extern struct world *world;
extern _Thread_local struct world_thread *me; /* NULL in a thread that is not on the bench */

/* Whether this thread is. If so, it has the baton. */
bool on_bench(void);

static inline struct world_process *my_process(void)
{
    return &world->processes[me->process];
}

static inline struct world_program *my_program(void)
{
    return &world->programs[my_process()->program];
}

/* Ends the run, with what the program did: "opens an ISO-TP socket". */
_Noreturn void refuse(const char *deed);

static inline int fail_with(int error)
{
    errno = error;
    return -1;
}

/* Has the kernel kill this process when the bench ends. */
void hold_lifeline(void);

/* Whether it is the library's, which the program must not close. */
bool is_own_fd(int fd);
int last_own_fd(void);

/* Whether the bench has yet to read something that the program has printed. */
bool has_printed(void);
