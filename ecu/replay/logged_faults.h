/* The faults that a log's ECUs report in J1939's DM1. */
#pragma once

#include "core/j1939/dm.h"
#include "formats/log/j1939_groups.h"

enum {
    LOGGED_FAULTS_MAX = 4096,
};

struct logged_fault {
    uint8_t source;
    struct dm_code code; /* as it was last sent */
    int64_t first_us;
    int64_t last_us;
};

/* Starts from all zeroes. */
struct logged_faults {
    GPtrArray *faults; /* in the order in which they came; NULL with no DM1 */
    GHashTable *by_name;
    bool is_full;
    bool sends_dm1[J1939_ADDRESS_COUNT];
    bool has_faults[J1939_ADDRESS_COUNT];
    struct group_assembler assembler;
};

/* Passes over any group but a DM1. */
void logged_faults_take(struct logged_faults *logged, const struct group *group, int64_t time_us);

void logged_faults_clear(struct logged_faults *logged);
