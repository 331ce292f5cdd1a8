/* The sums of one run, as HTML. */
#pragma once

#include <stdio.h>

#include "views/report/run_traces.h"
#include "views/summary.h"

/* `summary` is a replay's, or NULL. */
void write_headlines(FILE *stream, const struct run_traces *traces, const struct summary *summary);

/* Fan time by reason, relays and motors, and trouble codes. */
void write_tables(FILE *stream, const struct run_traces *traces);
