/* Finds the DC voltage of every net, by nodal analysis. */
#pragma once

#include "core/wiring/network.h"

/* No path of closed parts may join battery and ground. A net that floats reads 0 V. `matrix` is
 * working memory, for net_count times net_count numbers. */
void solve_volts(const struct network *network, size_t net_count, double battery_volts,
                 double *matrix, double *volts);
