/* Reads a profile's own inputs and trouble codes. */
#pragma once

#include "setup/profile/profile_reader.h"

/* NAME = LOW to HIGH UNIT, then any of: until seen VALUE, while stale VALUE, lost CODE, invalid
 * CODE, id HEX. */
bool read_own_input(struct profile_reader *reader, const char *name, char *text);

/* CODE = CONDITION for TIME "MEANING". */
bool read_own_code(struct profile_reader *reader, const char *name, char *text);

/* CODE = SPN 1639 FMI 2, or 1639/2, for any code. */
bool read_spn_fmi(struct profile_reader *reader, const char *name, char *text);

/* Once all is read. */
bool check_own_inputs_used(struct profile_reader *reader);
