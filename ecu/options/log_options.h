/* The options of every command that reads a log. */
#pragma once

#include "formats/log/common/request.h"
#include "options/command.h"

extern const struct cli_option log_options[6];

/* For a command's list of options. */
#define LOG_OPTIONS &log_options[0], &log_options[1], &log_options[2], &log_options[3]
#define TABLE_OPTIONS &log_options[4], &log_options[5]

/* The log is the first operand, and NULL if there is none. The request borrows from the arguments.
 */
bool log_request_from(const struct arguments *arguments, struct log_request *request,
                      struct problem *problem);
