#include "formats/dbc/index.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPEATS_MAX = 16, /* keeps a file that is all repeats from taking quadratic time */
};

static uint64_t key_of(uint32_t id, bool extended)
{
    return (uint64_t)extended << 32 | id;
}

static int compare(const struct index_entry *entry, uint64_t key, struct span name)
{
    if (entry->key != key) {
        return entry->key < key ? -1 : 1;
    }
    int order = strncasecmp(entry->name, name.start, name.length);

    return order != 0 ? order : entry->name[name.length] != '\0';
}

static int compare_entries(const void *left, const void *right)
{
    const struct index_entry *other = right;

    return compare(left, other->key, (struct span){other->name, strlen(other->name)});
}

static void add_entry(struct dbc_index *index, struct dbc_message *message,
                      struct dbc_signal *signal)
{
    index->entries[index->count++] = (struct index_entry){
        key_of(message->id, message->extended), signal ? signal->name : "", message, signal};
}

struct dbc_index index_build(struct dbc *dbc)
{
    size_t total = dbc->message_count;

    for (size_t i = 0; i < dbc->message_count; i++) {
        total += dbc->messages[i].signal_count;
    }
    struct dbc_index index = {g_malloc0(total * sizeof *index.entries), 0};

    for (size_t i = 0; i < dbc->message_count; i++) {
        struct dbc_message *message = &dbc->messages[i];

        add_entry(&index, message, NULL);
        for (size_t j = 0; j < message->signal_count; j++) {
            add_entry(&index, message, &message->signals[j]);
        }
    }
    qsort(index.entries, index.count, sizeof *index.entries, compare_entries);
    return index;
}

struct dbc_index index_find(const struct dbc_index *index, uint64_t number, struct span name)
{
    uint32_t id;
    bool extended = split_id(number, &id);
    uint64_t key = key_of(id, extended);
    size_t low = 0;

    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (compare(&index->entries[middle], key, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    struct dbc_index found = {index->entries + low, 0};

    while (low + found.count < index->count && found.count < REPEATS_MAX &&
           compare(&found.entries[found.count], key, name) == 0) {
        found.count++;
    }
    return found;
}
