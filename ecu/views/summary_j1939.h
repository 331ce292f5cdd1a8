/* The part of a replay's summary that tells of the log's own DM1 faults. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "replay/input_statistics.h"

void print_logged_faults(FILE *stream, const struct replay_statistics *statistics);

/* Adds nothing for a log that is not J1939. */
void add_logged_faults_json(json_t *body, const struct replay_statistics *statistics);
