/* A signal's physical value in digits: exact where its scale allows, and else to 15 digits. */
#pragma once

#include "core/can/signal.h"

enum {
    VALUE_TEXT_BYTES = 32,
};

/* The value is (raw * factor + offset) / 10^decimals. */
struct decimal_scale {
    bool fits; /* the signal's scale is a short decimal */
    unsigned decimals;
    int64_t factor;
    int64_t offset;
};

struct decimal_scale decimal_scale_of(const struct signal_layout *layout);

/* Writes no NUL, and returns the end. In JSON, what is no finite number is null. */
char *put_value(char out[VALUE_TEXT_BYTES], const struct signal_layout *layout,
                const struct decimal_scale *scale, uint64_t bits, bool as_json);
