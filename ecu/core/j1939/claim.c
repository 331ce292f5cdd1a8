#include "core/j1939/claim.h"

#define OBJECTION_US (250 * US_PER_MS)
#define DELAY_STEP_US 600

enum {
    NAME_BYTES = 8,
    /* Any node may take these. The others belong to a function, and are used at once. */
    FIRST_OPEN_ADDRESS = 0x80,
    LAST_OPEN_ADDRESS = 0xF7,
};

static void take_address(struct address_claim *claim, uint8_t address, int64_t now_us)
{
    bool is_open = address >= FIRST_OPEN_ADDRESS && address <= LAST_OPEN_ADDRESS;

    claim->address = address;
    claim->due_us = now_us;
    claim->held_from_us = now_us + (is_open ? OBJECTION_US : 0);
}

void claim_start(struct address_claim *claim, uint64_t name, uint8_t address, int64_t now_us)
{
    *claim = (struct address_claim){.name = name};
    take_address(claim, address, now_us);
}

/* All who have no address share one ID, so each waits 0 to 153 ms. The NAME stands in for chance,
 * which keeps a run repeatable. */
static void announce_loss(struct address_claim *claim, int64_t now_us)
{
    uint8_t steps = 0;

    for (uint64_t rest = claim->name; rest != 0; rest >>= 8) {
        steps ^= (uint8_t)rest;
    }
    claim->due_us = earlier_us(claim->due_us, now_us + (int64_t)steps * DELAY_STEP_US);
}

static void give_way(struct address_claim *claim, int64_t now_us)
{
    for (unsigned address = FIRST_OPEN_ADDRESS;
         (claim->name & NAME_MAY_MOVE) != 0 && address <= LAST_OPEN_ADDRESS; address++) {
        if ((claim->taken[address / 8] >> address % 8 & 1) == 0) {
            take_address(claim, (uint8_t)address, now_us);
            return;
        }
    }
    claim->address = J1939_NULL_ADDRESS;
    claim->held_from_us = NEVER_US;
    announce_loss(claim, now_us);
}

bool is_claim_of_another(const struct frame *frame, uint64_t name)
{
    return frame_has_pgn(frame, PGN_ADDRESS_CLAIM) && frame->length >= NAME_BYTES &&
           read_little_endian(frame->data, NAME_BYTES) != name;
}

bool claim_receive(struct address_claim *claim, const struct frame *frame, int64_t now_us)
{
    uint8_t source = j1939_source(frame->id);
    bool has_lost = claim->address == J1939_NULL_ADDRESS;

    if (is_claim_of_another(frame, claim->name) && !has_lost) {
        claim->taken[source / 8] |= (uint8_t)(1U << source % 8);
        if (source == claim->address && claim->name < read_little_endian(frame->data, NAME_BYTES)) {
            claim->due_us = now_us;
        } else if (source == claim->address) {
            give_way(claim, now_us);
        } else {
            return false;
        }
        return true;
    }
    if (!frame_has_pgn(frame, PGN_REQUEST) || frame->length < PGN_BYTES ||
        read_little_endian(frame->data, PGN_BYTES) != PGN_ADDRESS_CLAIM ||
        !j1939_reaches(frame->id, claim->address)) {
        return false;
    }
    if (has_lost) {
        announce_loss(claim, now_us);
    } else {
        claim->due_us = now_us;
    }
    return true;
}

bool claim_poll(struct address_claim *claim, struct instant *instant, struct frame *frame)
{
    uint8_t name[NAME_BYTES];

    if (!has_come(instant, claim->due_us)) {
        return false;
    }
    claim->due_us = NEVER_US;
    write_little_endian(name, claim->name, NAME_BYTES);
    *frame = frame_of_group(&(struct group){PGN_ADDRESS_CLAIM,
                                            J1939_USUAL_PRIORITY,
                                            claim->address,
                                            J1939_GLOBAL_ADDRESS,
                                            {name, sizeof name}});
    return true;
}

bool claim_is_held(const struct address_claim *claim, struct instant *instant)
{
    return has_come(instant, claim->held_from_us);
}
