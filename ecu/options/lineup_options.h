/* The options that say who is on the bench. A command lists those that it takes. */
#pragma once

#include "bench/lineup.h"
#include "options/command.h"

extern const struct cli_option option_ecu;
extern const struct cli_option option_peer;
extern const struct cli_option option_watchdog;
extern const struct cli_option option_wait_for_debugger;
extern const struct cli_option option_with_ecu;
extern const struct cli_option option_tolerance;

#define PROGRAM_OPTIONS &option_ecu, &option_peer, &option_watchdog, &option_wait_for_debugger

/* `bus` is the one to test on, or NULL. The lineup borrows from the arguments. */
bool lineup_from(const struct arguments *arguments, const char *bus, struct lineup *lineup,
                 struct problem *problem);
