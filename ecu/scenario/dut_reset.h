/* Resets an ECU on a real bus, and clears its codes. It clears none that it has not shown. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "bench/bench.h"

/* How long an ECU may take to appear on the bus. */
#define START_UP_US (3 * US_PER_S)

/* With their freeze frames. Both are NULL if the ECU held none. */
struct cleared_codes {
    char *text;
    json_t *list;
};

void cleared_codes_free(struct cleared_codes *codes);

/* It shows the codes on `stream`, or on standard error for NULL, and fails only if it cannot. An
 * ECU that does not play along gets a warning. */
bool dut_reset(struct bench *bench, FILE *stream, struct cleared_codes *codes,
               struct problem *problem);
