/* The codes of a scan, for people and as JSON. The meanings are the profile's. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "bench/scan_tool/code_scan.h"

/* A few lines a code, and then one that sums up. The caller frees it. */
char *scanned_codes_text(const struct profile *profile, const struct code_scan *scan);

/* An array, with an object for each code. */
json_t *scanned_codes_json(const struct profile *profile, const struct code_scan *scan);

/* Before a clear: fails unless all that was printed on the stream has been written. */
bool check_codes_were_shown(FILE *stream, struct problem *problem);
