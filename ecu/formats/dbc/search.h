/* Finds a signal by the name that a user typed. A miss suggests the nearest name. */
#pragma once

#include "formats/dbc/dbc.h"

struct dbc_place {
    const struct dbc_message *message;
    const struct dbc_signal *signal;
};

struct dbc_scope {
    const char *name; /* for errors: "car.dbc" */
    const struct dbc_message *const *messages;
    size_t message_count;
};

/* By "MESSAGE.SIGNAL", where MESSAGE is a name or an ID such as 0x329. Fails if there is none, if
 * there are two, or if it has a flaw. */
bool dbc_search(struct dbc_scope scope, const char *path, struct dbc_place *place,
                struct problem *problem);

/* The same within one message, where the signal's name is enough. */
bool dbc_find_signal_in(const struct dbc_message *message, const char *name,
                        struct dbc_place *place, struct problem *problem);

/* By a name or an ID, likewise. */
bool dbc_search_message(struct dbc_scope scope, const char *name,
                        const struct dbc_message **message, struct problem *problem);
