/* The plots of one run: which strips it gets, in which order, with their captions. */
#pragma once

#include <stdio.h>

#include "setup/setup.h"
#include "views/report/run_traces.h"

/* `comparison` may be NULL. */
void write_figure(FILE *stream, const struct run_traces *traces, const struct setup *setup,
                  const struct fan_comparison *comparison);
