/* Gives a number its check, and fits our node with the value that the ECU has. */
#pragma once

#include "verify/numbers/number.h"

/* Returns NULL for a default of ours that has no bearing on this vehicle. */
struct check *measure_number(struct inquiry *inquiry, const struct number *number);
