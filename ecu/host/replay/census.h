/* The identifiers of a log: how often each came, and what it means to the node. Working that out
 * once for each ID, not for each frame, is what lets a replay pass over most frames at no cost. */
#pragma once

#include <stddef.h>

#include "core/node/identifiers.h"

#define CENSUS_KEY_TAKEN UINT32_C(0x40000000)
#define CENSUS_KEY_EXTENDED UINT32_C(0x80000000)

enum {
    CENSUS_SLOT_BITS = 12,
    CENSUS_SLOTS = 1 << CENSUS_SLOT_BITS,
};

struct id_role {
    bool own;        /* the node sends it, and no input is bound to it */
    bool received;   /* an input or a diagnostic request */
    uint16_t inputs; /* one bit for each that is bound to it */
};

struct census_slot {
    uint32_t key; /* 0 while it is free */
    struct id_role role;
    long frames;
};

struct census {
    const struct node_setup *setup;
    struct id_list sent;
    struct id_list received;
    size_t id_count; /* stops growing when half of the slots are taken */
    struct census_slot slots[CENSUS_SLOTS];
};

/* The census must be all zeroes before. */
void census_start(struct census *census, const struct node_setup *setup);

/* The slow half of census_count. */
struct id_role census_search(struct census *census, const struct frame *frame);

static inline uint32_t census_key(const struct frame *frame)
{
    return frame->id | CENSUS_KEY_TAKEN | (frame->extended ? CENSUS_KEY_EXTENDED : 0);
}

static inline size_t census_home(uint32_t key)
{
    return (key * UINT32_C(2654435761)) >> (32 - CENSUS_SLOT_BITS);
}

/* For data frames. */
static inline struct id_role census_count(struct census *census, const struct frame *frame)
{
    struct census_slot *slot = &census->slots[census_home(census_key(frame))];

    if (slot->key != census_key(frame)) {
        return census_search(census, frame);
    }
    slot->frames++;
    return slot->role;
}

/* "3 IDs: 0C9, 3E9, 18FEEE00", the most frequent first, and no more than a line's worth. */
void census_describe(const struct census *census, char *text, size_t bytes);
