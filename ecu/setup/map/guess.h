/* Guesses, from names and units, which of a user's signals could feed an input. */
#pragma once

#include "base/embedded.h"
#include "core/control/profile.h"
#include "formats/dbc/set.h"

enum {
    GUESSES_MAX = 64,
    GUESSES_SHOWN = 3,
};

struct guess {
    struct dbc_place place;
    int score;
    bool needs_unit;   /* its own is unknown, so only a map can bind it */
    bool by_unit_only; /* its name says nothing for it or against it */
};

/* Of struct guess, the likeliest first. */
GArray *guess_signals(const struct dbc_set *dbcs, enum input input);

/* What a state input is when the signal has this raw value, by its value table; NAN if unclear. */
double guess_state(const struct dbc_signal *signal, uint64_t raw, enum input input);

/* The first built-in map whose signals the files all have, or NULL. */
const struct embedded *guess_map(const struct profile *profile, const struct dbc_set *dbcs);
