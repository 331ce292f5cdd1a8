/* Reads and clears any ECU's trouble codes with the bench's scan tool: by UDS, or else by OBD-II,
 * on 11-bit IDs, or else on 29-bit ones. */
#pragma once

#include "bench/bench.h"
#include "core/diag/frozen.h"

struct scanned_code {
    uint16_t obd_code;
    uint8_t failure_type;
    uint8_t status;                    /* OBD-II tells only "pending" and "confirmed" */
    double frozen[FROZEN_VALUE_COUNT]; /* NAN for one that the ECU does not give */
    GBytes *snapshot;                  /* UDS records that only their maker can read; or NULL */
};

struct code_scan {
    struct bench *bench;
    enum addressing addressing;
    bool by_uds;
    uint32_t reply_id;
    GArray *codes; /* of struct scanned_code */
};

struct code_scan code_scan_on(struct bench *bench);
void code_scan_free(struct code_scan *scan);

enum scan_result {
    SCAN_READ,
    SCAN_UNANSWERED, /* this and the next are problems */
    SCAN_FAILED,
};

/* Adds the codes of the ECU on the scan tool's IDs of that width. */
enum scan_result code_scan_read_at(struct code_scan *scan, enum addressing addressing,
                                   struct problem *problem);

/* Finds the engine, or else the first ECU that answers OBD-II's broadcast, and adds its codes. No
 * reply is a problem. */
bool code_scan_read(struct code_scan *scan, struct problem *problem);

/* For the ECU that was found. */
bool code_scan_clear(struct code_scan *scan, struct problem *problem);
