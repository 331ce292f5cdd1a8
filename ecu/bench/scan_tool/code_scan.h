/* Reads and clears any ECU's trouble codes with the bench's scan tool: by UDS, or else by OBD-II,
 * on 11-bit IDs, or else on 29-bit ones. */
#pragma once

#include "bench/bench.h"
#include "core/diag/frozen.h"

struct frozen_info {
    const char *name;
    enum quantity quantity;
};

extern const struct frozen_info frozen_infos[FROZEN_VALUE_COUNT];

struct scanned_code {
    uint16_t obd_code;
    uint8_t failure_type;
    uint8_t status;                    /* OBD-II tells only "pending" and "confirmed" */
    double frozen[FROZEN_VALUE_COUNT]; /* NAN for one that the ECU does not give */
    struct message snapshot;           /* UDS records that only their maker can read; or empty */
};

struct code_scan {
    struct bench *bench;
    enum addressing addressing;
    bool by_uds;
    GArray *codes; /* of struct scanned_code; the caller's */
};

/* Finds the ECU, and adds its codes. No reply is a problem. */
bool code_scan_read(struct code_scan *scan, struct problem *problem);

/* For the ECU that was found. */
bool code_scan_clear(struct code_scan *scan, struct problem *problem);
