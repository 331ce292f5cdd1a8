/* The UDS services that read and clear the fault memory. */
#pragma once

#include "core/diag/exchange.h"

enum nrc uds_clear_codes(struct exchange *exchange);          /* 14 ClearDiagnosticInformation */
enum nrc uds_read_dtc_information(struct exchange *exchange); /* 19 ReadDTCInformation */
