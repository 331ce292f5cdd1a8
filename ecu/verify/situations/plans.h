/* The checks that are no number's. Each call adds those that the profile gives rise to. */
#pragma once

#include "verify/situations/demands.h"

/* Rest, each rule and curve, what must not cancel them, and each input's range. */
void plan_rule_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks);

/* What starts and restarts each timer. */
void plan_timer_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks);

/* The key's positions, and the after-run. */
void plan_key_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks);

/* Each way that each input can fail: the failsafe or the fallback, the code and the MIL. */
void plan_failure_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks);

/* Cycles, counters and checksums. They come last, since they judge all runs before them. */
void plan_frame_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks);
