/* Guesses, from names and units, which of a user's signals could feed an input. */
#pragma once

#include "core/control/input.h"
#include "host/dbc/set.h"
#include "host/text/embedded.h"

enum {
    GUESSES_MAX = 3,
};

struct guesses {
    struct dbc_place places[GUESSES_MAX]; /* the likeliest first; each would bind as it is */
    int scores[GUESSES_MAX];
    size_t count;
};

struct guesses guess_signals(const struct dbc_set *dbcs, enum input input);

/* The first built-in map whose signals the files all have, or NULL. */
const struct embedded *guess_map(const struct dbc_set *dbcs);
