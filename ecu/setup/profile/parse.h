/* Reads a profile file, and checks that it describes a vehicle that can work. */
#pragma once

#include "base/list.h"
#include "setup/profile/vehicle.h"

/* `overrides` are KEY=VALUE texts; those that name no calibration are left for the caller. */
bool vehicle_parse(const char *file_name, const char *text, struct text_list overrides,
                   struct vehicle *vehicle, struct profile *profile, struct problem *problem);

/* Also after a problem. The profile, which points into the vehicle, ends with it. */
void vehicle_free(struct vehicle *vehicle);
