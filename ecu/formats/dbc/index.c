#include "formats/dbc/index.h"

#include <string.h>

#define EXTENDED_FLAG UINT32_C(0x80000000)

enum {
    REPEATS_MAX = 16, /* keeps a file that is all repeats from taking quadratic time */
};

bool split_id(uint64_t number, uint32_t *id)
{
    *id = number > UINT32_MAX ? UINT32_MAX : (uint32_t)number & ~EXTENDED_FLAG;
    return number > FRAME_STANDARD_ID_MAX; /* with the flag or, in many files, without */
}

static guint hash_entry(gconstpointer key)
{
    const struct index_entry *entry = key;
    guint hash = entry->number * 2654435761U;

    for (size_t i = 0; i < entry->name.length; i++) {
        hash = hash * 33 + ((guchar)entry->name.start[i] | 0x20U); /* in either letter case */
    }
    return hash;
}

static gboolean entries_equal(gconstpointer left, gconstpointer right)
{
    const struct index_entry *a = left;
    const struct index_entry *b = right;

    return a->number == b->number && a->name.length == b->name.length &&
           strncasecmp(a->name.start, b->name.start, a->name.length) == 0;
}

static void add_entry(GHashTable *table, struct index_entry *entry, struct dbc_message *message,
                      struct dbc_signal *signal)
{
    const char *name = signal != NULL ? signal->name : "";
    size_t count = 0;

    *entry = (struct index_entry){message->id | (message->extended ? EXTENDED_FLAG : 0),
                                  {name, strlen(name)},
                                  message,
                                  signal,
                                  NULL};
    entry->repeat = g_hash_table_lookup(table, entry);
    for (const struct index_entry *at = entry; at != NULL; at = at->repeat) {
        count++;
    }
    if (count <= REPEATS_MAX) {
        g_hash_table_add(table, entry);
    }
}

struct dbc_index index_build(struct dbc *dbc)
{
    struct dbc_index index = {g_new(struct index_entry, dbc->message_count + dbc->signal_count),
                              g_hash_table_new(hash_entry, entries_equal)};
    struct index_entry *next = index.entries;

    for (size_t i = 0; i < dbc->message_count; i++) {
        struct dbc_message *message = &dbc->messages[i];

        add_entry(index.table, next++, message, NULL);
        for (size_t j = 0; j < message->signal_count; j++) {
            add_entry(index.table, next++, message, &message->signals[j]);
        }
    }
    return index;
}

void index_free(struct dbc_index *index)
{
    g_hash_table_unref(index->table);
    g_free(index->entries);
}

const struct index_entry *index_find(const struct dbc_index *index, uint64_t number,
                                     struct span name)
{
    struct index_entry wanted = {.name = name};

    if (split_id(number, &wanted.number)) {
        wanted.number |= EXTENDED_FLAG;
    }
    return g_hash_table_lookup(index->table, &wanted);
}
