/* Tells a lost input that looks like the logger's doing from one that the car lost. */
#pragma once

#include <glib.h>

#include "replay/input_statistics.h"

/* Each names a DTC, its likely cause, and the option that would avoid it. */
GStrv hints_from(const struct replay_statistics *statistics);
