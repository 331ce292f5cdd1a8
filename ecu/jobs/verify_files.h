/* The files that `verify` reads and writes: logs to drive by, saved scenarios, and the report. */
#pragma once

#include <stdio.h>

#include "formats/log/common/request.h"
#include "verify/verify.h"

/* A log of frames is read with the setup. A table's columns bind by their headings. */
bool read_logged_drive(const struct log_request *request, const struct setup_request *options,
                       const struct setup *setup, struct logged_drive *drive,
                       struct problem *problem);

/* One scenario for each run that a check rests on. The folder exists. */
bool save_scenarios(struct verification *verification, const char *folder, struct problem *problem);

void write_checks_report(struct verification *verification, FILE *stream);
