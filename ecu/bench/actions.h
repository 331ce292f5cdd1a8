/* What a scenario's steps do to the ECU: to its inputs, its car and its wiring.
 * None of these lets time pass. Changed inputs go out with the bench's next step. */
#pragma once

#include "bench/bench.h"

void act_set(struct bench *bench, const struct step *step);
void act_stop(struct bench *bench, const struct step *step);
void act_drive(struct bench *bench);
void act_turn_key(struct bench *bench, bool on);

/* The bench moves the inputs in between. */
void act_begin_ramp(struct bench *bench, const struct step *step);
void act_end_ramp(struct bench *bench);
