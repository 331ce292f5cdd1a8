/* The identifiers of a log: how often each came, and what it means to the node. Working that out
 * once for each ID, not for each frame, is what lets a replay ignore most frames at no cost. */
#pragma once

#include <stddef.h>

#include "core/node/identifiers.h"

#define ID_STATISTICS_KEY_TAKEN UINT32_C(0x40000000)
#define ID_STATISTICS_KEY_EXTENDED UINT32_C(0x80000000)

enum {
    ID_STATISTICS_SLOT_BITS = 12,
    ID_STATISTICS_SLOTS = 1 << ID_STATISTICS_SLOT_BITS,
};

struct id_role {
    bool own;        /* the node sends it, and no input is bound to it */
    bool received;   /* an input or a diagnostic request */
    uint16_t inputs; /* one bit for each that is bound to it */
};

struct id_statistics_slot {
    uint32_t key; /* 0 while it is free */
    struct id_role role;
    long frames;
};

struct id_statistics {
    const struct node_setup *setup;
    struct id_list sent;
    struct id_list received;
    size_t id_count; /* stops growing when half of the slots are taken */
    struct id_statistics_slot slots[ID_STATISTICS_SLOTS];
};

/* The census must be all zeroes before. */
void id_statistics_start(struct id_statistics *id_statistics, const struct node_setup *setup);

/* The slow half of id_statistics_count. */
struct id_role id_statistics_search(struct id_statistics *id_statistics, const struct frame *frame);

static inline uint32_t id_statistics_key(const struct frame *frame)
{
    return frame->id | ID_STATISTICS_KEY_TAKEN | (frame->extended ? ID_STATISTICS_KEY_EXTENDED : 0);
}

static inline size_t id_statistics_home(uint32_t key)
{
    return (key * UINT32_C(2654435761)) >> (32 - ID_STATISTICS_SLOT_BITS);
}

/* For data frames. */
static inline struct id_role id_statistics_count(struct id_statistics *id_statistics,
                                                 const struct frame *frame)
{
    struct id_statistics_slot *slot =
        &id_statistics->slots[id_statistics_home(id_statistics_key(frame))];

    if (slot->key != id_statistics_key(frame)) {
        return id_statistics_search(id_statistics, frame);
    }
    slot->frames++;
    return slot->role;
}

/* "3 IDs: 0C9, 3E9, 18FEEE00", the most frequent first, and no more than a line's worth. */
void id_statistics_describe(const struct id_statistics *id_statistics, char *text, size_t bytes);
