/* The fan's totals over the time in which coolant is known. Only later readings show which time
 * that is, so the changes of the outputs are held until then. */
#pragma once

#include "replay/known_time.h"
#include "replay/totals.h"

struct known_totals {
    struct totals totals; /* of the outputs alone */
    GArray *held;
    unsigned span_place;
    struct status status; /* the last that is no longer held */
};

void known_totals_start(struct known_totals *known, int64_t from_us);
void known_totals_take(struct known_totals *known, int64_t time_us, const struct status *status);

/* Sums all that is held. `unknown` has every span up to the last of it. */
void known_totals_settle(struct known_totals *known, const GArray *unknown);

/* Puts its sums in the place of the fan's in `whole`, which has ended. A DTC counts at any time. */
void known_totals_end(struct known_totals *known, const GArray *unknown, struct totals *whole);

/* Takes all zeroes too. */
void known_totals_clear(struct known_totals *known);
