/* The values in a scenario's lines: numbers with units, states by name, times and bytes. */
#pragma once

#include "bench/step.h"
#include "scenario/lexer.h"

/* The keywords that end a name or a value. */
#define CLAUSE_WORDS "and within for over expecting"

/* Each takes its words off the line, and refuses a value that could never be sent or seen. */
bool take_input_value(struct lexer *lexer, const struct node_setup *node, enum input input,
                      double *value);
bool take_output_value(struct lexer *lexer, const struct profile *profile, enum output output,
                       double *value);
bool take_car_value(struct lexer *lexer, struct stimulus *stimulus);

/* For a meter or a thermometer, which both read in tenths. */
bool take_measured_value(struct lexer *lexer, enum quantity quantity, double *value);

/* Longer than zero, and with its unit. */
bool take_duration(struct lexer *lexer, int64_t *duration_us);

/* A diagnostic request, where it goes, and the reply that it expects. */
bool read_query(const struct diag_setup *diag, struct lexer *lexer, struct query *query);
