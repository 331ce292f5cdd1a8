/* Reads a scenario's steps, one line at a time and in order. */
#pragma once

#include "scenario/conditions.h"

void step_reader_start(struct step_reader *reader, const struct setup *setup, bool on_bus);

/* Returns NULL after a problem. */
struct step *step_read(struct step_reader *reader, struct lexer *lexer);
