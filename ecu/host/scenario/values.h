/* The values in a scenario's lines: numbers with units, states by name, and times. */
#pragma once

#include "host/scenario/phrase.h"
#include "host/scenario/scenario.h"

/* The keywords that end a name or a value. */
#define CLAUSE_WORDS "and within for over expecting"

/* Each takes its words off the phrase, and refuses a value that could never be sent or seen. */
bool take_input_value(struct phrase *phrase, const struct input_binding *binding, enum input input,
                      double *value);
bool take_output_value(struct phrase *phrase, enum output output, double *value);
bool take_car_value(struct phrase *phrase, struct assignment *assignment);

/* For a meter or a thermometer, which both read in tenths. */
bool take_measured_value(struct phrase *phrase, enum quantity quantity, double *value);

/* Longer than zero, and with its unit. */
bool take_duration(struct phrase *phrase, int64_t *duration_us);
