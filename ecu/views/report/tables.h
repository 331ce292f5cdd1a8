/* The sums of one run, as HTML. */
#pragma once

#include <stdio.h>

#include "views/report/history.h"

void write_headlines(FILE *stream, const struct history *history);

/* Fan time by reason, relay cycles, and trouble codes. */
void write_tables(FILE *stream, const struct history *history);
