/* UDS (ISO 14229-1): sessions, and which service or NRC a request gets. */
#pragma once

#include "core/diag/exchange.h"

void uds_answer(struct exchange *exchange);

/* Back to the default session, which ends a tester's hold on the fan. */
void uds_end_session(struct uds_state *uds, struct control *control);
