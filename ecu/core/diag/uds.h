/* UDS (ISO 14229-1): sessions, and which service or NRC a request gets. */
#pragma once

#include "core/diag/exchange.h"

enum uds_service {
    DIAGNOSTIC_SESSION_CONTROL = 0x10,
    ECU_RESET = 0x11,
    CLEAR_DIAGNOSTIC_INFORMATION = 0x14,
    READ_DTC_INFORMATION = 0x19,
    READ_DATA_BY_IDENTIFIER = 0x22,
    COMMUNICATION_CONTROL = 0x28,
    IO_CONTROL_BY_IDENTIFIER = 0x2F,
    TESTER_PRESENT = 0x3E,
    NEGATIVE_RESPONSE = 0x7F,
    CONTROL_DTC_SETTING = 0x85,
};

void uds_answer(struct exchange *exchange);

/* Back to the default session, which ends a tester's hold on the fan, the frames and the codes. */
void uds_end_session(struct uds_state *uds, struct control *control);
