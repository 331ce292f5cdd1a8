/* A value that a line gives as a key of [calibration], perhaps with an offset: "coolant_on + 1". */
#pragma once

#include "scenario/lexer.h"
#include "setup/profile/calibration_text.h"

/* The keys that a line may name, with their values at that point. */
struct keys {
    const struct calibrations *calibrations;
    const double *values;
};

struct keyed_value {
    bool is_keyed;
    double base; /* the key's own value */
};

/* If the text starts with a key, it becomes the number and unit that it stands for. Any other is
 * left as it is, unless it is a misspelt key. `keyed` may be NULL. */
bool resolve_key(const struct lexer *lexer, struct lexer_text *typed, struct keyed_value *keyed);
