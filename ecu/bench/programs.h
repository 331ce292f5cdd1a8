/* The user's programs, as one member of the bench. They run on its clock: see vtime/world.h. */
#pragma once

#include "base/problem.h"
#include "bench/lineup.h"
#include "bench/member.h"

extern const struct member user_programs;

/* Refuses those that cannot run on a bench, and starts none. */
bool programs_check(const struct lineup *lineup, struct problem *problem);

/* Starts those of bench->lineup, and runs each until it first waits. */
bool programs_start(struct bench *bench, struct problem *problem);

/* Returns false if one could not work on the bench. */
bool programs_end(struct bench *bench, struct problem *problem);

/* Ends the ECU's program at once, or starts it afresh. Sets bench->program_unpowered. */
void programs_power_ecu(struct bench *bench, bool powered);
