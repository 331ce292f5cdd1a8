/* The claim to an address (J1939-81). Of two nodes that want one, the lower NAME keeps it. The
 * other moves to a free address from 80 on, if its NAME's top bit allows that, or else has none. */
#pragma once

#include "core/can/instant.h"
#include "core/j1939/group.h"

#define NAME_MAY_MOVE (UINT64_C(1) << 63)

struct address_claim {
    uint64_t name;
    uint8_t address;      /* the null address once it has lost */
    int64_t held_from_us; /* rivals have until then to object */
    int64_t due_us;       /* of its next frame; NEVER_US for none */
    uint8_t taken[J1939_ADDRESS_COUNT / 8];
};

void claim_start(struct address_claim *claim, uint64_t name, uint8_t address, int64_t now_us);

/* Whether the frame is a claim under another NAME. */
bool is_claim_of_another(const struct frame *frame, uint64_t name);

/* Takes any frame. Returns whether it was a rival's claim, or a request for ours. */
bool claim_receive(struct address_claim *claim, const struct frame *frame, int64_t now_us);

/* Returns whether *frame is to be sent now. */
bool claim_poll(struct address_claim *claim, struct instant *instant, struct frame *frame);

/* Whether other frames may go out from the address. */
bool claim_is_held(const struct address_claim *claim, struct instant *instant);
