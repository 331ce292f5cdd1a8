/* Watches a replay, and keeps what its summary tells: what the log gave each input, what the node
 * did, and how each lost input came to be lost. */
#pragma once

#include "replay/totals.h"

struct input_statistics {
    long frames; /* that held a reading, valid or not */
    long invalid_frames;
    double min; /* of the valid values; NAN with none */
    double max;
    int64_t first_us;
    int64_t last_us;
    int64_t longest_gap_us;

    /* These are about the times at which the node set the input's code for "lost". */
    bool lost;
    bool lost_with_all_traffic; /* the whole bus was silent */
    bool lost_before_first_frame;
    bool lost_after_the_end; /* in --tail */
};

/* The replay fills in the counts of frames, and the times of the last traffic and of the end. */
struct replay_statistics {
    const struct node_setup *setup;
    long frames;
    long own_frames;
    long remote_frames;
    long error_frames;
    long bad_lines;
    int64_t traffic_us; /* the last frame of another node */
    int64_t log_end_us; /* NEVER_US until then */
    struct input_statistics inputs[INPUTS_MAX];
    struct totals totals;
};

/* Adds itself to the node's observers. */
void replay_statistics_attach(struct replay_statistics *statistics, struct node *node);
void replay_statistics_end(struct replay_statistics *statistics, int64_t time_us);
