#include "formats/dbc/catalog.h"

#include <glib.h>
#include <stdlib.h>

#include "formats/dbc/j1939.h"

/* From the closest to the loosest. */
enum match {
    MATCH_ID,
    MATCH_ANY_PRIORITY,
    MATCH_PGN,
    MATCH_COUNT,
};

struct catalog_entry {
    uint64_t key;
    size_t order;
    const struct dbc_message *message;
};

static uint64_t key_of(enum match match, uint32_t id, bool extended)
{
    const uint32_t masks[MATCH_COUNT] = {UINT32_MAX, J1939_WITHOUT_PRIORITY_MASK,
                                         j1939_pgn_mask(id)};

    return (uint64_t)match << 33 | (uint64_t)extended << 32 | (id & masks[match]);
}

static int compare_keys(const void *left, const void *right)
{
    const struct catalog_entry *a = left;
    const struct catalog_entry *b = right;

    return (a->key > b->key) - (a->key < b->key);
}

static int compare_keys_then_order(const void *left, const void *right)
{
    const struct catalog_entry *a = left;
    const struct catalog_entry *b = right;

    return a->key != b->key ? compare_keys(a, b) : (a->order > b->order) - (a->order < b->order);
}

struct dbc_catalog dbc_catalog_of(const struct dbc_set *set)
{
    struct catalog_entry *entries = g_malloc0(set->message_count * MATCH_COUNT * sizeof *entries);
    struct dbc_catalog catalog = {entries, 0};
    size_t count = 0;

    for (size_t i = 0; i < set->message_count; i++) {
        const struct dbc_message *message = set->messages[i];
        bool loosely = message->j1939 && message->id <= FRAME_EXTENDED_ID_MAX;

        for (enum match match = 0; match < (loosely ? MATCH_COUNT : 1); match++) {
            entries[count++] =
                (struct catalog_entry){key_of(match, message->id, message->extended), i, message};
        }
    }
    qsort(entries, count, sizeof *entries, compare_keys_then_order);
    for (size_t i = 0; i < count; i++) {
        if (catalog.count == 0 || entries[i].key != entries[catalog.count - 1].key) {
            entries[catalog.count++] = entries[i];
        }
    }
    return catalog;
}

void dbc_catalog_free(struct dbc_catalog *catalog)
{
    free(catalog->entries);
}

const struct dbc_message *dbc_catalog_find(const struct dbc_catalog *catalog,
                                           const struct frame *frame)
{
    if (frame->type != FRAME_DATA) {
        return NULL;
    }
    for (enum match match = 0; match < (frame->extended ? MATCH_COUNT : 1); match++) {
        struct catalog_entry wanted = {.key = key_of(match, frame->id, frame->extended)};
        const struct catalog_entry *found =
            bsearch(&wanted, catalog->entries, catalog->count, sizeof wanted, compare_keys);

        if (found != NULL) {
            return found->message;
        }
    }
    return NULL;
}
