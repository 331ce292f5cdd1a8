/* What a log shows of each ID: how often it comes, and what it usually holds. Its memory does not
 * grow with the log. */
#pragma once

#include "setup/map/learn_protection.h"

enum {
    TRAFFIC_IDS_MAX = 8192,
};

struct id_traffic {
    struct frame model; /* its ID */
    size_t frames;
    int64_t first_us;
    int64_t last_us;
    GArray *gaps_us;  /* the first ones */
    GPtrArray *kinds; /* one for each length */
};

/* The frames of one ID and length. */
struct frame_kind {
    size_t frames;
    struct frame usual;          /* a frame of the log, whose bytes are among the commonest */
    struct frame_sample *sample; /* it has no message yet */
    uint16_t byte_counts[][UINT8_MAX + 1];
};

struct traffic {
    GHashTable *by_id;
    GPtrArray *ids; /* of struct id_traffic, as they first came */
    int64_t end_us;
    bool has_too_many_ids;
};

struct traffic *traffic_new(void);

/* Takes NULL too. */
void traffic_free(struct traffic *traffic);

/* Takes a data frame. Time never steps back. */
void traffic_add(struct traffic *traffic, const struct frame *frame, int64_t now_us);

/* NULL for one that never came. */
const struct id_traffic *traffic_of(const struct traffic *traffic, const struct frame *frame);

/* Its commonest. */
const struct frame_kind *usual_kind(const struct id_traffic *id);

struct cycle {
    int64_t mean_us; /* 0 if it has none */
    bool is_even;    /* most gaps are near it */
};

/* Frames that a logger has dropped, and its pauses, do not count. */
struct cycle cycle_of(const struct id_traffic *id);
