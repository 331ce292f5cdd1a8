/* OBD-II (SAE J1979). What is malformed or not supported gets silence, never an NRC. */
#pragma once

#include "core/diag/exchange.h"

enum {
    OBD_MODE_MAX = 0x0F,
};

void obd_answer(struct exchange *exchange);
