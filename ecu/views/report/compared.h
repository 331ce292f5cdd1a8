/* The comparison with the real fan, as HTML. */
#pragma once

#include <stdio.h>

#include "replay/fan_comparison.h"

/* Its edges and mismatches, with the estimates. */
void write_comparison(FILE *stream, const struct fan_comparison *comparison);
