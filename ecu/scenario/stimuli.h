/* Reads the steps that decide what the restbus sends: each the rest of its line, after the verb. */
#pragma once

#include "scenario/reader.h"

bool read_set(struct step_reader *reader, struct lexer *lexer, struct step *step);
bool read_ramp(struct step_reader *reader, struct lexer *lexer, struct step *step);
bool read_stop(struct step_reader *reader, struct lexer *lexer, struct step *step);
bool read_send(struct step_reader *reader, struct lexer *lexer, struct step *step);
bool read_key(struct step_reader *reader, struct lexer *lexer, struct step *step);
bool read_drive(struct step_reader *reader, struct lexer *lexer, struct step *step);
