/* Finds the experiment in which a timer, a duty or a curve's point shows best: of those that depend
 * on it, the one that depends on the fewest other numbers. */
#pragma once

#include "verify/numbers/number.h"

/* Its moves have yet to be settled. Returns NULL if none of these gauges can show the number. */
struct experiment *trial_for(struct inquiry *inquiry, const struct number *number,
                             gauge_set gauges);

/* The first move of a settled trial in which the number shows. */
size_t trial_telling_move(struct inquiry *inquiry, const struct number *number,
                          const struct experiment *trial);

/* Adds moves along the curve, and some way past its ends, from a state in which it asks. */
struct experiment *climb_curve(const struct inquiry *inquiry, const struct duty_curve *curve);
