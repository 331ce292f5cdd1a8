/* Measures a threshold: it finds a state in which the threshold decides what a gauge reads, and
 * then searches for the two neighbouring steps between which the ECU changes its mind. */
#pragma once

#include "verify/numbers/number.h"

/* The measurement starts empty. */
void measure_threshold(struct inquiry *inquiry, const struct number *number, struct check *check,
                       struct measurement *measurement);
