/* The comparison with the real fan, in words. The caller frees each description. */
#pragma once

#include <stdio.h>

#include "replay/fan_comparison.h"

void print_comparison(FILE *stream, const struct fan_comparison *comparison);

/* "99.2 %"; never "100 %" for less. "-" for NAN. */
char *describe_share(double share);

/* "ours 0.250 s later" */
char *describe_lag(const struct fan_edge *edge);

/* "the real fan on, ours off", or "the real fan at 1, ours at 2" */
char *describe_mismatch(const struct fan_mismatch *mismatch);

/* "the real fan switches on at 107.1 degC (3 edges, 107 to 107.2) and off at..."; NULL with no
 * edges. */
char *describe_estimates(const struct fan_comparison *comparison);
