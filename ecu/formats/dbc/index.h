/* Finds a file's messages by ID and their signals by name, while it is read. Private to
 * formats/dbc. */
#pragma once

#include "formats/dbc/dbc.h"
#include "formats/dbc/lexer.h"

struct index_entry {
    uint32_t number; /* the message's ID, with bit 31 for a 29-bit one */
    struct span name;
    struct dbc_message *message;
    struct dbc_signal *signal; /* NULL, with an empty name, in the entry for the message itself */
    const struct index_entry *repeat; /* the next of the same ID and name, or NULL */
};

struct dbc_index {
    struct index_entry *entries;
    GHashTable *table;
};

struct dbc_index index_build(struct dbc *dbc);
void index_free(struct dbc_index *index);

/* By an ID as the file writes it, and a name in any letter case. NULL if there is none. */
const struct index_entry *index_find(const struct dbc_index *index, uint64_t number,
                                     struct span name);

/* From the number that the file knows a message by. Returns whether it is a 29-bit one. */
bool split_id(uint64_t number, uint32_t *id);
