/* What a command is, and how it gets its arguments. Each command has a file of its own. */
#pragma once

#include "base/list.h"
#include "base/problem.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_SCENARIO_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_BUS_OR_DISK = 3,
};

struct cli_option {
    const char *name;  /* "--out" */
    const char *value; /* "FILE"; NULL for a flag */
    const char *help;
    bool repeats;
};

struct arguments;

struct command {
    const char *name;
    const char *operand; /* "LOG", "[NAME]" if optional, "SCENARIO..." if it repeats; or NULL */
    const char *summary;
    const char *details; /* lines for --help, or NULL */
    const char *examples;
    const struct cli_option *const *options; /* ends with NULL */
    bool builds_node;                        /* it takes the shared options too */
    /* A status of EXIT_BAD_INPUT or above comes with a problem, which main prints. */
    enum exit_status (*run)(const struct arguments *arguments, struct problem *problem);
};

struct text_list operands(const struct arguments *arguments);
struct text_list option_values(const struct arguments *arguments, const struct cli_option *option);

/* NULL if it was not given. */
const char *option_value(const struct arguments *arguments, const struct cli_option *option);
bool option_given(const struct arguments *arguments, const struct cli_option *option);

static inline enum exit_status exit_status_of(bool done, const struct problem *problem)
{
    if (done) {
        return EXIT_DONE;
    }
    return problem->kind == PROBLEM_OUTSIDE ? EXIT_BUS_OR_DISK : EXIT_BAD_INPUT;
}
