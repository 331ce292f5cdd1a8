/* Reads the conditions that a scenario expects. */
#pragma once

#include "scenario/reader.h"

/* One or more, joined by "and". */
bool read_conditions(const struct step_reader *reader, struct lexer *lexer, struct step *step);
