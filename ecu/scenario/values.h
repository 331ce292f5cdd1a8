/* The values in a scenario's lines: numbers with units, states by name, times and bytes. */
#pragma once

#include "scenario/comparison.h"

/* Each takes its words off the line, and refuses a value that could never be sent or seen. */
bool take_input_value(struct lexer *lexer, const struct node_setup *node, enum input input,
                      double *value);
bool take_car_value(struct lexer *lexer, struct stimulus *stimulus);

bool take_output_comparison(struct lexer *lexer, const struct node_setup *node,
                            struct expectation *expectation);

/* For a meter or a thermometer, which both read in tenths. */
bool take_measured_comparison(struct lexer *lexer, enum quantity quantity,
                              struct expectation *expectation);

/* Whether the value has digits below the leading digit of the step. */
bool is_finer_than(double value, double step);

/* With its unit. */
bool parse_time(const char *text, int64_t *time_us, struct problem *problem);

/* Such a time, and longer than zero. */
bool take_duration(struct lexer *lexer, int64_t *duration_us);

/* Likewise, but a key may come to zero: a timer that is switched off. */
bool take_wait(struct lexer *lexer, int64_t *duration_us);

/* A diagnostic request, where it goes, and the reply that it expects. */
bool read_query(const struct diag_setup *diag, struct lexer *lexer, struct query *query);
