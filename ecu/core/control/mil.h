/* What the diagnostic frame shows of the fault memory: the MIL, and one stored code at a time. */
#pragma once

#include "core/control/profile.h"
#include "core/dtc/flash.h"
#include "core/dtc/memory.h"

struct mil {
    bool lit;
    enum dtc shown_code; /* meaningless while none is stored */
    int64_t shown_until_us;
    bool flashing;
    struct flasher flasher;
};

/* Starts from all zeroes. One of `new_codes` is shown at once. */
void mil_show_codes(struct mil *mil, dtc_set stored_codes, dtc_set new_codes,
                    struct instant *instant);

void mil_step(struct mil *mil, const struct profile *profile, const struct fault_memory *memory,
              flag_set flags, struct instant *instant);
