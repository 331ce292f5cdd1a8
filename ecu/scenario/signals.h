/* What a scenario says of any signal or message of the DBC, by its name there. */
#pragma once

#include "scenario/reader.h"

/* MESSAGE.SIGNAL, as against the name of an input or an output. */
bool is_at_signal(const struct lexer *lexer);

/* Adds to the problem how to write a name that is no input or output, if the DBC has it. */
bool fail_with_dbc_hint(const struct step_reader *reader, const char *name,
                        struct problem *problem);

/* For a stimulus that has its path: a name from the signal's value table, or a number in its unit,
 * that it can carry. */
bool take_signal_value(const struct step_reader *reader, struct lexer *lexer,
                       struct stimulus *stimulus);

/* MESSAGE.SIGNAL = VALUE */
bool read_signal_condition(const struct step_reader *reader, struct lexer *lexer,
                           struct expectation *expectation);

/* MESSAGE cycle = TIME, MESSAGE intact, MESSAGE present, or MESSAGE absent */
bool is_at_message_condition(const struct lexer *lexer);
bool read_message_condition(const struct step_reader *reader, struct lexer *lexer,
                            struct expectation *expectation);
