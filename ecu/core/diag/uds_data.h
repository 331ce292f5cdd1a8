/* The UDS data identifiers, and the services that read and command them. */
#pragma once

#include "core/diag/exchange.h"
#include "core/diag/frozen.h"

enum nrc uds_read_data(struct exchange *exchange);   /* 22 ReadDataByIdentifier */
enum nrc uds_control_fan(struct exchange *exchange); /* 2F InputOutputControlByIdentifier */

struct scaling uds_frozen_did(enum frozen_value which);

/* As a snapshot record holds it: a count, then each identifier with its data. */
void uds_put_freeze_frame(struct message *reply, const struct freeze_frame *car);
