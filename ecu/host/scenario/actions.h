/* What a scenario's steps do to the ECU: to its inputs, its car and its wiring.
 * None of these lets time pass. Changed inputs go out with the rig's next step. */
#pragma once

#include "host/scenario/rig.h"

void act_set(struct rig *rig, const struct step *step);
void act_stop(struct rig *rig, const struct step *step);
void act_drive(struct rig *rig);
void act_turn_key(struct rig *rig, bool on);

/* The rig moves the inputs in between. */
void act_begin_ramp(struct rig *rig, const struct step *step);
void act_end_ramp(struct rig *rig);
