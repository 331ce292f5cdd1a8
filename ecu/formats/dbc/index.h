/* Finds a file's messages by ID and their signals by name, while it is read. Private to
 * formats/dbc. Sorted once, so that a large file takes no longer for each line than a small one. */
#pragma once

#include "formats/dbc/reader.h"

struct index_entry {
    uint64_t key; /* of the message's ID */
    const char *name;
    struct dbc_message *message;
    struct dbc_signal *signal; /* NULL, with an empty name, in the entry for the message itself */
};

struct dbc_index {
    struct index_entry *entries;
    size_t count;
};

/* The caller frees the entries. */
struct dbc_index index_build(struct dbc *dbc);

/* All the entries for an ID as the file writes it, and a name in any letter case. There is more
 * than one where the file repeats itself. */
struct dbc_index index_find(const struct dbc_index *index, uint64_t number, struct span name);
