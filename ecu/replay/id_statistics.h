/* The identifiers of a log: how often each came, and what it means to the node. Working that out
 * once for each ID, not for each frame, is what lets a replay ignore most frames at no cost. */
#pragma once

#include <glib.h>

#include "core/node/identifiers.h"

struct id_role {
    bool own;        /* the node sends it, and no input is bound to it */
    bool received;   /* an input or a diagnostic request */
    uint32_t inputs; /* one bit for each that is bound to it */
};

struct id_count {
    uint32_t id;
    bool extended;
    struct id_role role;
    long frames;
};

struct id_statistics {
    const struct node_setup *setup;
    struct id_list sent;
    struct id_list received;
    GPtrArray *counts; /* it owns them, and stops growing at a limit */
    struct id_count *standard[FRAME_STANDARD_ID_MAX + 1];
    GHashTable *extended;
};

void id_statistics_start(struct id_statistics *ids, const struct node_setup *setup);
void id_statistics_free(struct id_statistics *ids);

/* The slow half of id_statistics_count. */
struct id_role id_statistics_add(struct id_statistics *ids, const struct frame *frame);

/* For data frames. */
static inline struct id_role id_statistics_count(struct id_statistics *ids,
                                                 const struct frame *frame)
{
    struct id_count *count = frame->extended
                                 ? g_hash_table_lookup(ids->extended, GUINT_TO_POINTER(frame->id))
                                 : ids->standard[frame->id & FRAME_STANDARD_ID_MAX];

    if (count == NULL) {
        return id_statistics_add(ids, frame);
    }
    count->frames++;
    return count->role;
}

/* "3 IDs: 0C9, 3E9, 18FEEE00", the most frequent first, and no more than a line's worth. */
char *id_statistics_describe(struct id_statistics *ids);
