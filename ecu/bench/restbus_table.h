/* The restbus's own copy of the message table, to which steps add any signal of the DBC. */
#pragma once

#include "setup/setup.h"

struct restbus_table {
    struct node_setup node;
    struct bindings bindings;           /* the setup's, except for its list of free signals */
    struct dbc_place places[SLOTS_MAX]; /* of the signals that have been added */
};

/* A copy of `from`, or with NULL of the setup's table. The setup must outlive it. */
struct restbus_table *restbus_table_new(const struct setup *setup,
                                        const struct restbus_table *from);
void restbus_table_free(struct restbus_table *table);

/* The slot of MESSAGE.SIGNAL. A new one is added, to `restbus` too. */
bool restbus_table_slot(struct restbus_table *table, struct tx_scheduler *restbus, const char *path,
                        unsigned *slot, struct problem *problem);

/* "CoolantTemp", or "EMS2.TEMP_ENG". The caller frees it. */
char *restbus_table_name(const struct restbus_table *table, size_t slot);

/* As tx_set. An input gets its signal back, if that has been set by its own name. */
void restbus_set(struct tx_scheduler *restbus, size_t slot, double value, int64_t now_us);
