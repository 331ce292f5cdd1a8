/* Guesses, from names and units, which of a user's signals could feed an input. */
#pragma once

#include "base/embedded.h"
#include "core/control/profile.h"
#include "formats/dbc/set.h"

enum {
    GUESSES_MAX = 64,
    GUESSES_SHOWN = 3,
};

/* What is looked for beside the inputs: the signal that shows the real ECU's fan. */
#define SOUGHT_FAN ((enum input)INPUTS_MAX)

struct guess {
    struct dbc_place place; /* a table's column is a signal with no message */
    int score;
    bool needs_unit;   /* its own is unknown, so only a map can bind it */
    bool by_unit_only; /* its name says nothing for it or against it */
    bool is_bound;     /* the user has named it, so it is no guess */
};

/* A profile's own inputs are not. */
static inline bool can_be_guessed(enum input input)
{
    return input < builtin_input_count || input == SOUGHT_FAN;
}

/* A score of 0 or less rules it out. */
struct guess guess_at(struct dbc_place place, enum input input);

/* Sorts them, the likeliest first, and keeps that many. */
void keep_best_guesses(GArray *guesses, size_t count);

/* Of struct guess, the likeliest first. */
GArray *guess_signals(const struct dbc_set *dbcs, enum input input);

/* What a state input is when the signal has this raw value, by its value table; NAN if unclear. */
double guess_state(const struct dbc_signal *signal, uint64_t raw, enum input input);

/* The first built-in map whose signals the files all have, or NULL. */
const struct embedded *guess_map(const struct profile *profile, const struct dbc_set *dbcs);
