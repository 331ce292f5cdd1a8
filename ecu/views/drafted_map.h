/* What "check" prints when it is given a log. */
#pragma once

#include "formats/log/reader.h"
#include "setup/setup.h"

/* Ranks the signals by what the log shows, and prints a map of the best. As text, all that it
 * prints is that map. Fails if the log bears out no signal as the coolant temperature.
 * `reader` has that log open, and unread. `without` is the path of a log with the node unplugged,
 * or NULL. */
bool print_drafted_map(const struct setup *setup, const struct binding_request *request,
                       const struct log_request *log, struct log_reader *reader,
                       const char *without, bool as_json, struct problem *problem);
