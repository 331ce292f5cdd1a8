/* What run and demo share: a live bench, with the timeline and the panel attached. */
#pragma once

#include "bench/live.h"
#include "options/command.h"

enum script {
    NO_CAR,
    DRIVE_ONCE,
    DRIVE_IN_LOOPS,
};

/* Leaves *speed as it is if the option was not given. */
bool read_speed(const struct arguments *arguments, const struct cli_option *option, double *speed,
                struct problem *problem);

/* The request's setup and recording come from the shared options. `nvm_option` may be NULL. */
enum exit_status run_live(const struct arguments *arguments, struct live_request request,
                          const struct cli_option *nvm_option, enum script script,
                          struct problem *problem);
