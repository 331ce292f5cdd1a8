/* Blinks stored codes on the MIL, as a GM computer does with its ALDL terminal grounded. */
#pragma once

#include "core/can/instant.h"
#include "core/dtc/code.h"

struct flasher {
    int64_t code_started_us;
    uint8_t code; /* 0 during the 12 that opens each round */
    uint8_t repeats;
};

void flasher_start(struct flasher *flasher, int64_t now_us);

/* Whether the MIL is lit now. `flash_codes` has each DTC's two-digit number, or 0 for none. */
bool flasher_step(struct flasher *flasher, const uint8_t flash_codes[DTCS_MAX], dtc_set stored,
                  struct instant *instant);
