/* The sums of one run, as HTML. */
#pragma once

#include <stdio.h>

#include "views/report/history.h"
#include "views/summary.h"

/* `summary` is a replay's, or NULL. */
void write_headlines(FILE *stream, const struct history *history, const struct summary *summary);

/* Fan time by reason, relays and motors, and trouble codes. */
void write_tables(FILE *stream, const struct history *history);
