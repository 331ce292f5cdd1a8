/* Guesses, from names and units, which of a user's signals could feed an input. */
#pragma once

#include "base/embedded.h"
#include "core/control/input.h"
#include "core/control/profile.h"
#include "formats/dbc/set.h"

enum {
    GUESSES_MAX = 3,
};

struct guess {
    struct dbc_place place;
    int score;
    bool needs_unit; /* its own is unknown, so only a map can bind it */
};

struct guesses {
    struct guess items[GUESSES_MAX]; /* the likeliest first */
    size_t count;
};

struct guesses guess_signals(const struct dbc_set *dbcs, enum input input);

/* The first built-in map whose signals the files all have, or NULL. */
const struct embedded *guess_map(const struct profile *profile, const struct dbc_set *dbcs);
