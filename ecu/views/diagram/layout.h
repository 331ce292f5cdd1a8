#pragma once

#include "views/diagram/grid.h"

/* As a service manual does it: battery at the top, ground at the bottom. The same circuit always
 * gets the same layout. */
struct layout lay_out(const struct circuit *circuit);
