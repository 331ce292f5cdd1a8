/* Finds the DC voltage of every net, by nodal analysis. */
#pragma once

#include "core/wiring/network.h"

/* No path of closed parts may join battery and ground. A net that floats reads 0 V. */
void solve_volts(const struct network *network, size_t net_count, double volts[CIRCUIT_NETS_MAX]);
