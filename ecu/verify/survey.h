/* The first runs of an inquiry: which outputs the ECU has, and in which state its fan rests. */
#pragma once

#include "verify/inquiry.h"

/* Fails if no check of the fan could run. It is no failure that the player stops. */
bool survey_ecu(struct inquiry *inquiry, struct problem *problem);
