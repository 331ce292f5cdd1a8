/* What each input last read, kept from a node's samples, to show beside an event. */
#pragma once

#include "core/node/node.h"

struct latest_inputs {
    const struct node_setup *setup;
    struct sample samples[INPUTS_MAX]; /* the last, valid or not */
    double values[INPUTS_MAX];         /* the last valid one */
    int64_t valid_us[INPUTS_MAX];
};

void latest_inputs_start(struct latest_inputs *latest, const struct node_setup *setup);

/* A node_observer's `sampled`, for a context that is, or begins with, a struct latest_inputs. */
void latest_inputs_take(void *context, int64_t time_us, enum input input, struct sample sample);

/* In the node's units. NAN for an input with no valid reading within its timeout. */
struct input_values {
    double of[INPUTS_MAX];
};

struct input_values latest_inputs_at(const struct latest_inputs *latest, int64_t time_us,
                                     const struct status *status);

/* "CoolantTemp 108 degC, AcRequest 0", of those that have a value. The caller frees it. */
char *describe_inputs(const struct profile *profile, const struct input_values *values);
