/* Files that a command writes. None may destroy an input, and a command that fails leaves every
 * file as it was: each is written aside, and put in its place once the command has succeeded. */
#pragma once

#include <stdio.h>

#include "base/replacement.h"
#include "options/command.h"
#include "setup/setup.h"

/* Fails if the option names a file that the command also reads or writes: an operand ("-" being
 * standard input), the setup's profile, DBC files or map, or the value of one of `others`, which
 * ends with NULL. An option that was not given passes. */
bool check_output_option(const struct arguments *arguments, const struct cli_option *output,
                         const struct setup *setup, const struct cli_option *const *others,
                         struct problem *problem);

/* For HTML and XML: fails if the file exists and is neither, by name or content. In "--junit
 * *.scenario" the shell has made an input the output. */
bool check_output_is_markup(const struct arguments *arguments, const struct cli_option *output,
                            struct problem *problem);

/* Like check_output_option, for inputs that the command line does not name. A path may be NULL. */
bool check_output_spares(const struct arguments *arguments, const struct cli_option *output,
                         struct text_list inputs, struct problem *problem);

struct output_file {
    FILE *stream;
    const char *path;
    struct replacement *replacement; /* NULL for a device or a pipe, which is written as it goes */
};

/* A NULL path gives a NULL stream, and "-" standard output. Close it after a problem too.
 * An older file is kept as FILE~, unless it is empty or bears REPORT_MARK. */
bool output_open(struct output_file *file, const char *path, struct problem *problem);

/* With `keep`, returns whether all of it was written. Without, returns false. So:
 * `done = output_close(&file, done, problem)`. */
bool output_close(struct output_file *file, bool keep, struct problem *problem);

/* Standard output, or standard error if one of the files or the bus has that. Returns NULL after a
 * problem. `bus` may be NULL. */
FILE *stream_for_results(const struct output_file *junit, const struct output_file *report,
                         const char *bus, struct problem *problem);
