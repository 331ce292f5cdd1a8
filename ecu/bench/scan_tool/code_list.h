/* An ECU's list of trouble codes: the request for it, and the reading of the reply. */
#pragma once

#include "core/diag/uds.h"

enum {
    UDS_LIST_BY_STATUS = 0x02,
};

#define UDS_LIST_REQUEST                                                                           \
    PAYLOAD(READ_DTC_INFORMATION, UDS_LIST_BY_STATUS,                                              \
            DTC_FAILED | DTC_FAILED_THIS_CYCLE | DTC_STORED)
#define UDS_CLEAR_REQUEST PAYLOAD(CLEAR_DIAGNOSTIC_INFORMATION, 0xFF, 0xFF, 0xFF)

struct listed_code {
    uint16_t obd_code;
    uint8_t failure_type;
    uint8_t status;
};

/* It lies in the reply. */
struct code_list {
    const uint8_t *records;
    size_t count;
    uint8_t supported_status; /* the bits that the ECU keeps */
};

/* Returns false for anything but a whole reply to 19 02. */
bool code_list_from_uds(struct payload reply, struct code_list *list);
struct listed_code code_list_at(const struct code_list *list, size_t index);
