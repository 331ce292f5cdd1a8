/* Reads a profile's [wiring]: NAME = KIND NET NET [OHMS] [pwm] [when FLAGS] [as ROLE] [assumed].
 */
#pragma once

#include "setup/profile/profile_reader.h"

/* With the nets "ground" and "battery", and the coolant sensor. */
void wiring_start(struct profile_reader *reader);
bool wiring_read_part(struct profile_reader *reader, const char *name, char *text);

/* Ties contacts to their relays, and refuses wiring that cannot be meant. */
bool wiring_finish(struct profile_reader *reader);
