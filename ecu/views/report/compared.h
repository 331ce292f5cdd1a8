/* The comparison with the real fan, as HTML. */
#pragma once

#include <stdio.h>

#include "replay/fan_comparison.h"
#include "views/report/chart.h"

/* Its edges and mismatches, with the estimates. */
void write_comparison(FILE *stream, const struct fan_comparison *comparison);

/* The numbers of the mismatches that it lists. */
void draw_mismatch_marks(const struct time_axis *axis, const struct fan_comparison *comparison);
