#include "core/control/mil.h"

/* Codes take turns on the whole second, so that a turn needs no extra frame. A new code, which
 * comes at any time, has at least half a turn. */
static int64_t end_of_turn_us(int64_t now_us)
{
    return ((now_us + US_PER_S / 2) / US_PER_S + 1) * US_PER_S;
}

static void show_first_of(struct mil *mil, dtc_set codes, unsigned from, int64_t now_us)
{
    while ((codes & dtc_bit(from % DTCS_MAX)) == 0) {
        from++;
    }
    mil->shown_code = from % DTCS_MAX;
    mil->shown_until_us = end_of_turn_us(now_us);
}

void mil_show_codes(struct mil *mil, dtc_set stored_codes, dtc_set new_codes,
                    struct instant *instant)
{
    if (stored_codes == 0) {
        return;
    }
    if (new_codes != 0) {
        show_first_of(mil, new_codes, 0, instant->now_us);
    } else if ((stored_codes & dtc_bit(mil->shown_code)) == 0 ||
               mil->shown_until_us <= instant->now_us) {
        show_first_of(mil, stored_codes, mil->shown_code + 1U, instant->now_us);
    }
    has_come(instant, mil->shown_until_us);
}

void mil_step(struct mil *mil, const struct profile *profile, const struct fault_memory *memory,
              flag_set flags, struct instant *instant)
{
    bool flashing = profile->flashes_codes && has_flag(flags, FLAG_KEY_ON) &&
                    has_flag(flags, FLAG_ALDL_GROUNDED);

    if (flashing && !mil->flashing) {
        flasher_start(&mil->flasher, instant->now_us);
    }
    mil->flashing = flashing;
    mil->lit = flashing ? flasher_step(&mil->flasher, profile->flash_codes,
                                       fault_memory_stored(memory), instant)
                        : fault_memory_lights_mil(memory);
}
