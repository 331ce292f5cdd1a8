/* Several testers share an ECU's one reply ID, so only its first bytes tell whose a reply is. */
#pragma once

#include "core/diag/message.h"

/* Whether a reply that starts like this can be the one to the request: it names the same service,
 * and echoes the sub-function, PID, DID or DTC where the standard has it do so. */
bool reply_answers(struct payload request, struct payload start);
