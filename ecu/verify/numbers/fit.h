/* Measures a timer, a duty or a curve's point: it plays one trial, and finds the values with which
 * our node would have done as the ECU did. */
#pragma once

#include "verify/numbers/number.h"

/* The measurement starts empty. */
void measure_by_fit(struct inquiry *inquiry, const struct number *number, struct check *check,
                    struct measurement *measurement);
