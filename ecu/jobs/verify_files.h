/* The files that `verify` reads and writes: logs to drive by, saved scenarios, and the report. */
#pragma once

#include <stdio.h>

#include "formats/log/reader.h"
#include "verify/verify.h"

/* A log of frames is read with the setup, and a table with the options' profile and --input. */
bool read_logged_drive(struct log_reader *reader, const struct setup_request *options,
                       const struct setup *setup, struct logged_drive *drive,
                       struct problem *problem);

/* One scenario for each run that a check rests on. The folder exists. */
bool save_scenarios(struct verification *verification, const char *folder, struct problem *problem);

void write_checks_report(struct verification *verification, FILE *stream);
