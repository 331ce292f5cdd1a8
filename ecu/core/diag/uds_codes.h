/* The UDS services that read and clear the fault memory. */
#pragma once

#include "core/diag/exchange.h"

/* The sub-functions of ReadDTCInformation. */
enum dtc_report {
    REPORT_COUNT = 0x01,
    REPORT_BY_STATUS = 0x02,
    REPORT_SNAPSHOT_IDENTIFICATION = 0x03,
    REPORT_SNAPSHOT = 0x04,
    REPORT_EXTENDED_DATA = 0x06,
    REPORT_SUPPORTED = 0x0A,
    REPORT_DETECTION_COUNTERS = 0x14,
    REPORT_PERMANENT = 0x15,
    REPORT_WWH_OBD_BY_MASK = 0x42,
};

enum nrc uds_clear_codes(struct exchange *exchange);          /* 14 ClearDiagnosticInformation */
enum nrc uds_read_dtc_information(struct exchange *exchange); /* 19 ReadDTCInformation */
