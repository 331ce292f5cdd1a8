/* The setups that scenarios ask for. Those that ask for the same share one, and only so many are
 * kept, so that memory does not grow with the number of scenarios. */
#pragma once

#include <glib.h>

#include "setup/setup.h"

/* Set the first field, and the rest to zero. */
struct setups {
    struct setup_request options; /* their profile and settings win over a scenario's */
    GHashTable *kept;
    const char *newest_key;
};

/* Good until the next call. `profile` may be NULL. Returns NULL after a problem. */
const struct setup *setups_get(struct setups *setups, const char *profile,
                               struct text_list settings, struct problem *problem);
void setups_clear(struct setups *setups);
