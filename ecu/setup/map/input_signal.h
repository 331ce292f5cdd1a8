/* Gives an input its rows of the message table, and says what its signal makes doubtful. */
#pragma once

#include "core/node/node.h"
#include "setup/map/signal_row.h"

/* For coolant that may rightly pause for long. Its last reading must not hold for ever. */
#define PATIENT_COOLANT_TIMEOUT_US (10 * US_PER_S)

/* Adds a row for each page on which the message sends the signal. */
bool bind_input_signal(const struct signal_binding *binding, const struct input_info *info,
                       uint8_t slot, struct com_message *message, struct problem *problem);

/* `cycle_us` is the message's, or 0. */
int64_t input_timeout_us(const struct map_rule *rule, int64_t cycle_us);

/* How an input takes an entry of its signal's value table. */
struct described_value {
    double raw;
    const char *description;
    const char *verdict; /* "valid", "invalid" or "no reading" */
    double value;        /* NAN unless it is valid */
    bool unsure;         /* it counts as a measurement, though its words may say otherwise */
};

struct described_value describe_value(const struct dbc_signal *signal, size_t entry,
                                      const struct map_rule *rule, const struct input_info *info,
                                      const struct com_signal *row);
