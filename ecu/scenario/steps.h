/* Reads a scenario's steps, one line at a time and in order. */
#pragma once

#include "scenario/reader.h"

/* Returns NULL after a problem. */
struct step *step_read(struct step_reader *reader, struct lexer *lexer);
