/* The command that starts a program, and whether the bench can give that its clock. */
#pragma once

#include "base/problem.h"

struct program_command {
    char **words;
    char *path; /* of the first word */
    char *name; /* for people */
};

/* Splits the text as a shell would. Refuses a program that would not load the library. */
bool program_command_read(struct program_command *command, const char *text,
                          struct problem *problem);
void program_command_clear(struct program_command *command);

/* Ours, with what a program on the bench needs. NULL after a problem. */
char **program_environment(const char *world_path, struct problem *problem);
