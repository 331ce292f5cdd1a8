/* Tells what is the doing of the logger, the DBC file or the options from what the car did. */
#pragma once

#include <glib.h>

#include "replay/id_statistics.h"
#include "replay/input_statistics.h"
#include "setup/setup.h"

/* Each names a DTC or an input, the likely cause, and the option or key that would cure it. */
GStrv hints_from(const struct setup *setup, const struct replay_statistics *statistics);

/* Fails if the log fed no input, and says what it held. So it does with no coolant reading and no
 * timeout to set a code for that. */
bool check_inputs_came(const struct setup *setup, const struct replay_statistics *statistics,
                       struct id_statistics *ids, struct problem *problem);
