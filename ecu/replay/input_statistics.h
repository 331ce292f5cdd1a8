/* Watches a replay, and keeps what its summary tells: what the log gave each input, what the node
 * did, and how each lost input came to be lost. */
#pragma once

#include "replay/known_totals.h"
#include "replay/log_clock.h"
#include "replay/logged_faults.h"
#include "replay/rejections.h"

struct input_statistics {
    long frames; /* that held a reading, valid or not */
    struct rejections invalid;
    long counter_jumps;
    double min; /* of the valid values; NAN with none */
    double max;
    int64_t longest_gap_us; /* between two readings */
    struct known_time known;

    /* The rest is from the start of the run, whatever the window. */
    bool has_come;
    bool was_valid;
    int64_t first_us;
    int64_t last_us;

    /* These are about the times at which the node set the input's code for "lost". */
    bool lost;
    bool lost_with_all_traffic; /* the whole bus was silent */
    bool lost_before_first_frame;
    bool lost_after_the_end; /* in --tail */
};

/* The replay fills in all that comes before `inputs`. Frames are those of the window. */
struct replay_statistics {
    const struct node_setup *setup;
    long frames;
    long own_frames;
    long remote_frames;
    long error_frames;
    long lines; /* or frames, in a binary log */
    long bad_lines;
    struct clock_counts clock;
    uint32_t inputs_with_frames; /* one bit for each whose ID came, with a reading or not */
    const char *obd_map;         /* for the OBD-II replies that came; NULL with none */
    struct logged_faults logged_faults;
    bool has_xcp;       /* frames came on both of its IDs */
    int64_t traffic_us; /* the last frame of another node */
    int64_t log_end_us; /* NEVER_US until then */
    struct input_statistics inputs[INPUTS_MAX];
    struct rx_notice notices[8]; /* the first of them */
    size_t notice_count;
    struct totals totals;
    struct known_totals known_totals;
};

/* Adds itself to the node's observers. */
void replay_statistics_attach(struct replay_statistics *statistics, struct node *node,
                              int64_t from_us);

/* Forgets the frames so far. */
void replay_statistics_open_window(struct replay_statistics *statistics);

/* The first settles which time is known, up to log_end_us. The second is for the end of the tail.
 */
void replay_statistics_end_log(struct replay_statistics *statistics);
void replay_statistics_end(struct replay_statistics *statistics, int64_t time_us);

/* Takes all zeroes too. */
void replay_statistics_clear(struct replay_statistics *statistics);

/* With the gap after its last reading, if that is unknown time; 0 if there is none. */
int64_t input_longest_gap_us(const struct replay_statistics *statistics, enum input input);

static inline struct log_time log_time_at(const struct replay_statistics *statistics,
                                          int64_t time_us)
{
    return (struct log_time){time_us, statistics->clock.skipped_us};
}

/* Of the log, within the window and without the tail. */
static inline int64_t replay_length_us(const struct replay_statistics *statistics)
{
    return later_us(0, statistics->log_end_us - statistics->totals.from_us);
}
