/* What the command line asks of a replay, read and checked. */
#pragma once

#include "options/command.h"
#include "replay/fail_on.h"
#include "replay/replay.h"

enum replay_file {
    FILE_OUT,
    FILE_REPORT,
    FILE_CSV,
    FILE_JUNIT,
    REPLAY_FILE_COUNT,
};

/* Ends with NULL. The files that a replay writes come first, in that order, and then the other
 * options that name a file. */
extern const struct cli_option *const replay_file_options[];

/* All of them, for the command. */
extern const struct cli_option *const replay_option_list[];

/* It borrows from the arguments. */
struct replay_options {
    struct text_list logs;
    struct log_request log;        /* for any of them, but for its path */
    struct replay_request request; /* its rules and times alone */
    struct fail_on fail_on;
    const char *compare;
    const char *nvm;
    const char *bus;
    double speed;
    bool loops;
    bool each;
    bool json;
    bool has_window;
};

bool replay_options_read(const struct arguments *arguments, struct replay_options *options,
                         struct problem *problem);
