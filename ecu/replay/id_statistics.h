/* The identifiers of a log: how often each came, and what it means to the node. Working that out
 * once for each ID, not for each frame, is what lets a replay ignore most frames at no cost. */
#pragma once

#include <glib.h>

#include "core/node/identifiers.h"

struct id_role {
    bool matters;    /* it is a diagnostic request, or any of the below */
    bool sent;       /* by the node */
    bool is_j1939;   /* a DM1, or a piece of a long group */
    bool compared;   /* it shows the real fan */
    uint32_t inputs; /* one bit for each that is bound to it */
};

struct id_count {
    uint32_t id;
    bool extended;
    struct id_role role;
    long frames;
    int64_t last_us;
    int64_t previous_us;
};

struct id_statistics {
    const struct node_setup *setup;
    struct id_list sent;
    struct id_list received;
    const struct id_filter *compared; /* may be NULL */
    GPtrArray *counts;                /* it owns them, and stops growing at a limit */
    struct id_count *standard[FRAME_STANDARD_ID_MAX + 1];
    GHashTable *extended;
};

void id_statistics_start(struct id_statistics *ids, const struct node_setup *setup,
                         const struct id_filter *compared);

/* Takes all zeroes too. */
void id_statistics_free(struct id_statistics *ids);

/* For another log. It keeps what it knows of the IDs, since working that out is much of what a
 * short log costs. */
void id_statistics_reset(struct id_statistics *ids);

/* The slow half of id_statistics_count. */
struct id_role id_statistics_add(struct id_statistics *ids, const struct frame *frame,
                                 int64_t time_us);

static inline struct id_count *id_statistics_find(const struct id_statistics *ids,
                                                  const struct frame *frame)
{
    return frame->extended ? g_hash_table_lookup(ids->extended, GUINT_TO_POINTER(frame->id))
                           : ids->standard[frame->id & FRAME_STANDARD_ID_MAX];
}

static inline void id_count_add(struct id_count *count, int64_t time_us)
{
    count->frames++;
    count->previous_us = count->last_us;
    count->last_us = time_us;
}

/* For data frames. */
static inline struct id_role id_statistics_count(struct id_statistics *ids,
                                                 const struct frame *frame, int64_t time_us)
{
    struct id_count *count = id_statistics_find(ids, frame);

    if (count == NULL) {
        return id_statistics_add(ids, frame, time_us);
    }
    id_count_add(count, time_us);
    return count->role;
}

/* When the next frame with that ID is due; 0 for an ID that has not come twice. */
int64_t id_statistics_due_us(const struct id_statistics *ids, const struct frame *frame);

/* One bit for each input whose ID came; and the built-in map for the OBD-II replies that came,
 * or NULL. */
void id_statistics_sum_up(const struct id_statistics *ids, uint32_t *inputs, const char **obd_map);

/* Whether frames came on both of the IDs that the setup has for XCP. */
bool id_statistics_has_xcp(const struct id_statistics *ids);

/* "3 IDs: 0C9, 3E9, 18FEEE00", the most frequent first, and no more than a line's worth. */
char *id_statistics_describe(struct id_statistics *ids);
