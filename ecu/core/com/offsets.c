#include "core/com/offsets.h"

enum {
    WINDOW_US = OFFSET_WINDOW_MS * 1000,
    ASIDE_US = 250,
    /* Primes, which scatter neighbours. */
    STRIDE_MS = 137,
    STRIDE_US = 251,
};

/* Within the window, a frame can only fall at steps of the greatest common divisor. */
static int32_t step_us_of(int64_t cycle_us)
{
    int32_t step_us = WINDOW_US;

    for (int32_t rest_us = (int32_t)(cycle_us % WINDOW_US); rest_us > 0;) {
        int32_t next_us = step_us % rest_us;

        step_us = rest_us;
        rest_us = next_us;
    }
    return (int32_t)later_us(step_us, US_PER_MS);
}

static uint16_t highest_load(const struct offsets *offsets, int32_t offset_us, int32_t step_us)
{
    uint16_t highest = 0;

    for (int32_t at_us = offset_us % step_us; at_us < WINDOW_US; at_us += step_us) {
        uint16_t load = offsets->loads[at_us / US_PER_MS];

        highest = load > highest ? load : highest;
    }
    return highest;
}

static int32_t quietest_offset_us(const struct offsets *offsets, int64_t cycle_us, int32_t step_us)
{
    uint32_t choices = (uint32_t)(later_us(earlier_us(cycle_us, WINDOW_US) / US_PER_MS, 1));
    uint32_t lowest = UINT32_MAX;
    int32_t best_us = 0;

    for (uint32_t i = 0; i < choices; i++) {
        int32_t offset_us = (int32_t)((offsets->count * STRIDE_MS + i) % choices * US_PER_MS);
        uint16_t load = highest_load(offsets, offset_us, step_us);

        if (load < lowest) {
            lowest = load;
            best_us = offset_us;
        }
    }
    return best_us;
}

int32_t offsets_take_us(struct offsets *offsets, int64_t cycle_us)
{
    int32_t step_us = step_us_of(cycle_us);
    int32_t offset_us = offsets->count < FRAMES_AT_ONCE_MAX && !offsets->gives_way
                            ? 0
                            : quietest_offset_us(offsets, cycle_us, step_us);
    uint16_t ahead = highest_load(offsets, offset_us, step_us);
    /* Once a millisecond is full, each further eight frames share another instant in it. */
    int32_t round = ahead / FRAMES_AT_ONCE_MAX;

    for (int32_t at_us = offset_us % step_us; at_us < WINDOW_US; at_us += step_us) {
        uint16_t *load = &offsets->loads[at_us / US_PER_MS];

        *load = (uint16_t)((round > 0 ? ahead : *load) + 1);
    }
    offsets->count++;
    offset_us += (round * STRIDE_US + (offsets->gives_way ? ASIDE_US : 0)) % (int32_t)US_PER_MS;
    return (int32_t)(offset_us % cycle_us);
}
