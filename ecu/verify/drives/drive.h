/* A drive is an experiment that nobody planned, so it can run into races: a demand that returns
 * just as a timer ends, say. A correct ECU may go either way in one, and is excused. */
#pragma once

#include "verify/inquiry.h"

/* The values that a drive gives an input. */
struct usual_range drive_range_of(const struct inquiry *inquiry, enum input input);

/* A check's judge, for planned drives. The first real difference is shrunk to a few moves. */
void judge_drives(struct inquiry *inquiry, struct check *check);

/* Adds the check "drives", with the inquiry's number of random ones. */
void plan_random_drives(struct inquiry *inquiry, GPtrArray *checks);
