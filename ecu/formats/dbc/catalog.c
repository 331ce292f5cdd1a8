#include "formats/dbc/catalog.h"

#include "formats/dbc/gmlan.h"

static gpointer key_of(enum dbc_match match, uint32_t id, bool extended)
{
    const uint32_t masks[DBC_MATCH_COUNT] = {UINT32_MAX, J1939_WITHOUT_PRIORITY_MASK,
                                             J1939_WITHOUT_PRIORITY_MASK & ~J1939_SOURCE_MASK,
                                             j1939_pgn_mask(id), GMLAN_PARAMETER_MASK};

    return GUINT_TO_POINTER((id & masks[match]) | (uint32_t)extended << 31);
}

struct dbc_catalog dbc_catalog_of(const struct dbc_set *set)
{
    struct dbc_catalog catalog;

    for (enum dbc_match match = 0; match < DBC_MATCH_COUNT; match++) {
        catalog.tables[match] = g_hash_table_new(NULL, NULL);
        /* Backwards, so that the first of two replaces the second. */
        for (size_t i = set->message_count; i-- > 0;) {
            const struct dbc_message *message = set->messages[i];
            bool loosely = match == DBC_MATCH_GMLAN_PARAMETER ? message->gmlan : message->j1939;

            if (match == DBC_MATCH_ID || (loosely && message->id <= FRAME_EXTENDED_ID_MAX)) {
                g_hash_table_insert(catalog.tables[match],
                                    key_of(match, message->id, message->extended),
                                    (gpointer)message);
            }
        }
    }
    return catalog;
}

void dbc_catalog_free(struct dbc_catalog *catalog)
{
    for (enum dbc_match match = 0; match < DBC_MATCH_COUNT; match++) {
        g_hash_table_unref(catalog->tables[match]);
    }
}

bool dbc_may_be_placeholder(uint32_t id)
{
    return j1939_destination(id) == 0 || j1939_destination(id) >= J1939_NULL_ADDRESS;
}

const struct dbc_message *dbc_catalog_find(const struct dbc_catalog *catalog,
                                           const struct frame *frame)
{
    enum dbc_match end = frame->extended ? DBC_MATCH_COUNT : DBC_MATCH_ID + 1;
    const struct dbc_message *found = NULL;

    for (enum dbc_match match = 0; frame->type == FRAME_DATA && !found && match < end; match++) {
        found =
            g_hash_table_lookup(catalog->tables[match], key_of(match, frame->id, frame->extended));
        if (found != NULL && match == DBC_MATCH_PGN && !dbc_may_be_placeholder(found->id) &&
            !j1939_reaches(frame->id, j1939_destination(found->id))) {
            found = NULL;
        }
    }
    return found;
}
