/* The real clock, in whole microseconds. */
#pragma once

#include <ev.h>
#include <glib.h>

#include "core/can/instant.h"

/* Monotonic. Whatever is called `clock_us` is a reading of it. */
#define clock_now_us g_get_monotonic_time

/* What to add to a reading to get the time of day. It moves when somebody sets the date. */
#define clock_wall_offset_us() (g_get_real_time() - clock_now_us())

/* The time of day for a log line, by the offset at the first call: it never jumps. */
int64_t clock_log_time_us(int64_t clock_us);

/* Makes a one-shot timer fire once the clock has reached `clock_us`, and not before. */
void clock_set_alarm(struct ev_loop *loop, ev_timer *timer, int64_t clock_us);
