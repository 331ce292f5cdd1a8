#include "core/dtc/flash.h"

#define FLASH_US (400 * US_PER_MS)
#define FLASH_GAP_US (400 * US_PER_MS)
#define DIGIT_GAP_US (1200 * US_PER_MS)
#define CODE_GAP_US (3200 * US_PER_MS)

enum {
    CODE_ALIVE = 12,
    REPEATS = 3,
};

void flasher_start(struct flasher *flasher, int64_t now_us)
{
    *flasher = (struct flasher){.code_started_us = now_us};
}

/* The lowest stored number above `after`, or 0. */
static uint8_t next_code(const uint8_t flash_codes[DTCS_MAX], dtc_set stored, uint8_t after)
{
    uint8_t next = 0;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        uint8_t code = flash_codes[dtc];

        if ((stored & dtc_bit(dtc)) != 0 && code > after && (next == 0 || code < next)) {
            next = code;
        }
    }
    return next;
}

/* Walks *edge_us along one showing of the code. Returns false if the present falls inside it. */
static bool code_is_over(int code, int64_t *edge_us, bool *lit, struct instant *instant)
{
    int tens = code / 10;
    int flashes = tens + code % 10;

    for (int flash = 1; flash <= flashes; flash++) {
        *edge_us += FLASH_US;
        *lit = !has_come(instant, *edge_us);
        *edge_us += flash == flashes ? CODE_GAP_US : flash == tens ? DIGIT_GAP_US : FLASH_GAP_US;
        if (!has_come(instant, *edge_us)) {
            return false;
        }
    }
    return true;
}

bool flasher_step(struct flasher *flasher, const uint8_t flash_codes[DTCS_MAX], dtc_set stored,
                  struct instant *instant)
{
    int64_t edge_us = flasher->code_started_us;
    bool lit = false;

    while (code_is_over(flasher->code != 0 ? flasher->code : CODE_ALIVE, &edge_us, &lit, instant)) {
        flasher->code_started_us = edge_us;
        if (++flasher->repeats == REPEATS) {
            flasher->repeats = 0;
            flasher->code = next_code(flash_codes, stored, flasher->code);
        }
    }
    return lit;
}
