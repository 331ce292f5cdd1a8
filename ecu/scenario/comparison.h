/* The right side of a condition, whatever its values are. */
#pragma once

#include "bench/step.h"
#include "scenario/keyed_value.h"

/* The keywords that end a name or a value. */
#define CLAUSE_WORDS "and within for over expecting"

/* An operator and a value, and for = and != perhaps "+- TOLERANCE". */
typedef bool value_parser(const void *context, const char *text, double *value,
                          struct problem *problem);
bool take_comparison(struct lexer *lexer, value_parser *parse, const void *context,
                     struct expectation *expectation);

/* A name that `parse` knows goes before a key of the same name. */
bool parse_or_resolve(const struct lexer *lexer, value_parser *parse, const void *context,
                      struct lexer_text *typed, double *value, struct keyed_value *keyed);
