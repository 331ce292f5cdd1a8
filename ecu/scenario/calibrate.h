/* The step that changes calibrations while the node runs. */
#pragma once

#include "scenario/reader.h"

#define CALIBRATE_FORM "calibrate KEY = VALUE [and KEY = VALUE]"

bool read_calibrate(struct step_reader *reader, struct lexer *lexer, struct step *step);
