/* The options that several commands take. */
#pragma once

#include "options/command.h"
#include "setup/setup.h"

/* Those of every command that builds a node; it ends with NULL. */
extern const struct cli_option *const shared_options[];

extern const struct cli_option option_dbc;
extern const struct cli_option option_json;
extern const struct cli_option option_set;

/* These a command lists for itself. */
extern const struct cli_option option_fault;
extern const struct cli_option option_record;
extern const struct cli_option option_junit;
extern const struct cli_option option_report;
extern const struct cli_option option_http;

/* It borrows from the arguments. */
struct setup_request setup_request_from(const struct arguments *arguments);
