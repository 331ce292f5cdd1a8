/* Finds the message that a frame is, quickly enough for every frame of a log. */
#pragma once

#include "formats/dbc/set.h"

/* From the closest to the loosest. */
enum dbc_match {
    DBC_MATCH_ID,
    DBC_MATCH_ANY_PRIORITY,
    DBC_MATCH_ANY_SOURCE,
    DBC_MATCH_PGN,
    DBC_MATCH_GMLAN_PARAMETER,
    DBC_MATCH_COUNT,
};

struct dbc_catalog {
    GHashTable *tables[DBC_MATCH_COUNT];
};

/* The set must outlive the catalog. */
struct dbc_catalog dbc_catalog_of(const struct dbc_set *set);
void dbc_catalog_free(struct dbc_catalog *catalog);

/* By its ID; failing that, for J1939, by its ID at any priority, from any source, and then by its
 * PGN if the destination allows; and for GMLAN by its parameter. Of two messages that match alike,
 * the first counts. NULL if there is none. */
const struct dbc_message *dbc_catalog_find(const struct dbc_catalog *catalog,
                                           const struct frame *frame);

/* Whether a J1939 ID has what DBC files put where the destination can be any. */
bool dbc_may_be_placeholder(uint32_t id);
