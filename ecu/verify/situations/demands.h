/* The profile's rules and curves, each with a state in which it alone asks for the fan. */
#pragma once

#include "verify/inquiry.h"

struct demand {
    char name[48]; /* "high_coolant", "curve_ac" */
    struct condition when;
    const struct rule *rule; /* one of these two is NULL */
    const struct duty_curve *curve;
    const struct state *state; /* NULL if the map cannot bring it about, or show it */
};

/* Good until the inquiry's states change. */
GArray *demands_of(const struct inquiry *inquiry);

static inline const struct demand *demand_at(const GArray *demands, size_t place)
{
    return &g_array_index(demands, struct demand, place);
}

/* Of the states in which the condition holds, the first in which the fewest others ask for the fan;
 * NULL if there is none. */
const struct state *quietest_state(const struct inquiry *inquiry, struct condition condition);

/* "hot and not ram_air". The caller frees it. */
char *describe_condition(const struct vehicle *vehicle, struct condition condition);
