/* The lines of a recording's steps that are about the messages that our node sent. */
#pragma once

#include "bench/step.h"
#include "scenario/lexer.h"
#include "setup/setup.h"

/* After "sensor": adds the input's bit, if it is an own sensor in this setup too. */
bool read_recorded_sensor(const struct setup *setup, struct lexer *lexer, unsigned *sensors);

bool is_at_recorded_hold(const struct lexer *lexer);

/* "hold", "release" or "hear". *step stays NULL if this setup does not send that message: then the
 * log's frames show all that there is to know. */
bool read_recorded_hold(const struct setup *setup, struct lexer *lexer, struct step **step);
