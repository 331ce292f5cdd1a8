/* J1939 faults in words, and as JSON. */
#pragma once

#include <jansson.h>

#include "bench/scan_tool/j1939_scan.h"

/* "SPN 110 FMI 3: voltage too high (P0118, coolant reading below its range)". */
char *j1939_fault_text(const struct profile *profile, const struct dm_code *code);
json_t *j1939_fault_json(const struct profile *profile, uint8_t source, const struct dm_code *code);

char *j1939_scan_text(const struct profile *profile, const struct j1939_scan *scan);

/* An array, with an object for each fault. */
json_t *j1939_scan_json(const struct profile *profile, const struct j1939_scan *scan);
