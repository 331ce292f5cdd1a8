/* The scan tool as a member of the bench. Besides bench_ask's requests, it asks a DUT for its codes
 * while a verdict wants them. */
#pragma once

#include "bench/member.h"

/* How often it asks a DUT for its codes, while they are wanted. */
#define CODES_PERIOD_US (100 * US_PER_MS)

extern const struct member scan_tool;
