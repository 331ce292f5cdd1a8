/* Reads and clears the faults of every ECU on a J1939 network, with the bench's scan tool. */
#pragma once

#include "bench/bench.h"

enum fault_age {
    FAULTS_ACTIVE,
    FAULTS_EARLIER,
    FAULT_AGE_COUNT,
};

struct scanned_ecu {
    bool is_there;                  /* it has claimed its address, or sent a list */
    GBytes *lists[FAULT_AGE_COUNT]; /* its DM1 and DM2; NULL for one that it has not given */
    bool has_answered;              /* the last request to it alone */
    bool has_agreed;
};

struct j1939_scan {
    struct bench *bench;
    struct scanned_ecu ecus[J1939_NULL_ADDRESS];
    uint32_t asked_pgn;
};

/* No list from any ECU is a problem. Free the scan after one too. */
bool j1939_scan_read(struct j1939_scan *scan, struct bench *bench, struct problem *problem);

/* The same for one ECU. Returns whether it has given both lists. */
bool j1939_scan_read_one(struct j1939_scan *scan, struct bench *bench, uint8_t address);
void j1939_scan_free(struct j1939_scan *scan);

/* For the ECUs that have given a list. */
bool j1939_scan_clear(struct j1939_scan *scan, struct problem *problem);

/* Clears one ECU's faults, and no other's. Returns whether it has agreed. */
bool j1939_clear_ecu(struct bench *bench, uint8_t address);

/* Returns false if the ECU has not given that list. */
bool scanned_list(const struct scanned_ecu *ecu, enum fault_age age, struct dm_list *list);
