/* The bench's side of the baton: it lets the programs run, and gets the baton back whatever they
 * do. */
#pragma once

#include "bench/programs/program.h"

struct runner {
    struct world *world;
    struct program programs[WORLD_PROGRAMS_MAX];
    size_t count;
    int64_t watchdog_us;

    void *context;
    void (*printed)(void *context, int64_t time_us, const char *program, const char *text);

    /* Why nothing runs any more; NULL while it does. A crash is the program's failure, and a
     * refusal is ours. */
    char *stop_cause;
    bool is_refusal;

    /* The watchdog. */
    bool rests;           /* for a debugger; only Ctrl-C then ends the wait */
    int64_t watched_us;   /* the time at which the clock stands */
    int64_t stall_us;     /* for how much real time the programs have run at it */
    int64_t passed_at_us; /* how far into that the baton last moved */
    uint64_t seen_ticket;
    int64_t last_look_us; /* on the real clock */
};

/* Runs them up to and including `horizon_us`, but not past a time at which they send or stop. */
void runner_run(struct runner *runner, int64_t horizon_us);

/* Ends one so that its exit handlers run. What it sends and prints by then is lost. If `by_signal`,
 * it may shut down in its own way, which moves the world's clock. */
void runner_end(struct runner *runner, struct program *program, bool by_signal);
