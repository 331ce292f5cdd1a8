/* An ECU's list of trouble codes: the request for it, and the reading of the reply. */
#pragma once

#include "core/diag/uds.h"
#include "core/diag/uds_codes.h"

#define UDS_LIST_REQUEST                                                                           \
    PAYLOAD(READ_DTC_INFORMATION, REPORT_BY_STATUS, DTC_FAILED | DTC_FAILED_THIS_CYCLE | DTC_STORED)
#define UDS_CLEAR_REQUEST PAYLOAD(CLEAR_DIAGNOSTIC_INFORMATION, 0xFF, 0xFF, 0xFF)

struct listed_code {
    uint16_t obd_code;
    uint8_t failure_type;
    uint8_t status;
};

/* It lies in the reply. */
struct code_list {
    struct payload records;
    bool by_uds;
    uint8_t supported_status; /* the bits that the ECU keeps; by OBD-II, the one that all have */
};

/* Returns false for anything but a whole reply to 19 02, or to mode 03 or 07. */
bool code_list_read(struct payload reply, struct code_list *list);

/* Takes the next code off the list, and passes over the zeroes that some ECUs fill it up with. */
bool code_list_next(struct code_list *list, struct listed_code *code);
