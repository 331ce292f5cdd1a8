/* One of the user's programs: its first process, and the pipe that it prints to. */
#pragma once

#include "bench/programs/command.h"
#include "vtime/world.h"

struct program {
    struct program_command command;
    int index; /* in the world */
    pid_t pid; /* 0 while it does not run */
    int output_fds[2];
    int lifeline_fds[2];
    GString *line; /* what it has printed of the next one */
};

typedef void printed_line(void *context, const struct program *program, const char *text);

/* It waits for the baton before its main(). */
bool program_start(struct program *program, struct world *world, char **environment,
                   struct problem *problem);

/* Hands over each whole line that waits; with `to_the_end`, also one that has no end yet. */
void program_read_output(struct program *program, bool to_the_end, printed_line *take,
                         void *context);

/* Kills all that is left of it. */
void program_kill(struct program *program, struct world *world);
