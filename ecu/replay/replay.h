/* Runs logs through a node, one after the other as one drive, in their own time: as fast as they
 * can be read, or at the pace of a live bench. */
#pragma once

#include <stdio.h>

#include "bench/live.h"
#include "replay/fan_comparison.h"
#include "replay/id_statistics.h"
#include "replay/input_statistics.h"
#include "scenario/recorded_steps.h"

/* All that it points to must outlive the replay. */
struct replay_request {
    const struct setup *setup;
    struct node_launch launch;
    struct live *live; /* if set, begun: the logs go onto its bus, and to its node */
    enum step_back step_back;
    int64_t tail_us;
    int64_t from_us; /* nothing earlier is summed or written */
    int64_t to_us;   /* the run ends there; NEVER_US for no limit */

    FILE *sent_frames; /* may be NULL */
    struct replay_statistics *statistics;
    struct id_statistics *ids;         /* started; one serves replay after replay */
    struct fan_comparison *comparison; /* started, with its observer below; may be NULL */
    struct node_observer observers[4];
    size_t observer_count;
};

struct replay_log {
    struct log_reader *reader;
    const struct recorded_steps *steps; /* may be NULL; they go on until another log has its own */
    bool more_follow;
    bool starts_loop; /* the drive is played again from here */
};

/* The caller frees it, with g_free. */
struct replay *replay_new(const struct replay_request *request);

bool replay_play(struct replay *replay, struct replay_log log, struct problem *problem);

/* The window has ended, or the bench was stopped: further logs have no part in it. */
bool replay_is_over(const struct replay *replay);
int64_t replay_now_us(const struct replay *replay);

/* After the last log. It runs the tail, and completes the statistics and the comparison. `name` is
 * the drive's, for messages. */
bool replay_finish(struct replay *replay, const char *name, struct problem *problem);
