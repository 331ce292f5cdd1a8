/* Reads a profile's curves, and the duties that its rules and timers stand for. */
#pragma once

#include "setup/profile/profile_reader.h"

/* INPUT DUTY at VALUE, DUTY at VALUE... when CONDITION. */
bool read_curve(struct profile_reader *reader, char *text, struct duty_curve *curve);

/* After the curves and the wiring. `curve_line` is that of the first curve. */
bool apply_duties(struct profile_reader *reader, long curve_line);
