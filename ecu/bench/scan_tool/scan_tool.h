/* The scan tool as a member of the bench. Besides bench_ask's requests, it asks a DUT for its codes
 * while a verdict wants them. */
#pragma once

#include "bench/member.h"

extern const struct member scan_tool;
