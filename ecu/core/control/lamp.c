#include "core/control/lamp.h"

/* Codes take turns on the whole second, so that a turn needs no extra frame. A new code, which
 * comes at any time, has at least half a turn. */
static int64_t end_of_turn_us(int64_t now_us)
{
    return ((now_us + US_PER_S / 2) / US_PER_S + 1) * US_PER_S;
}

static void show_first_of(struct lamp *lamp, dtc_set codes, unsigned from, int64_t now_us)
{
    while ((codes & dtc_bit(from % DTC_COUNT)) == 0) {
        from++;
    }
    lamp->shown_code = from % DTC_COUNT;
    lamp->shown_until_us = end_of_turn_us(now_us);
}

void lamp_show_codes(struct lamp *lamp, dtc_set stored_codes, dtc_set new_codes,
                     struct instant *instant)
{
    if (stored_codes == 0) {
        return;
    }
    if (new_codes != 0) {
        show_first_of(lamp, new_codes, 0, instant->now_us);
    } else if ((stored_codes & dtc_bit(lamp->shown_code)) == 0 ||
               lamp->shown_until_us <= instant->now_us) {
        show_first_of(lamp, stored_codes, lamp->shown_code + 1U, instant->now_us);
    }
    has_come(instant, lamp->shown_until_us);
}

void lamp_step(struct lamp *lamp, const struct profile *profile, const struct fault_memory *memory,
               flag_set flags, struct instant *instant)
{
    bool flashing = profile->flashes_codes && has_flag(flags, FLAG_KEY_ON) &&
                    has_flag(flags, FLAG_ALDL_GROUNDED);

    if (flashing && !lamp->flashing) {
        flasher_start(&lamp->flasher, instant->now_us);
    }
    lamp->flashing = flashing;
    lamp->lit = flashing ? flasher_step(&lamp->flasher, profile->flash_codes,
                                        fault_memory_stored(memory), instant)
                         : fault_memory_lights_lamp(memory);
}
