/* Turns a log's time, which may step back, wrap or leap, into the node's, which starts at zero and
 * does none of that. It tells the user of each guess. */
#pragma once

#include "core/can/instant.h"
#include "replay/lookahead.h"

#define CLOCK_GAP_MAX_US (900 * US_PER_S) /* the rest of a longer gap is skipped */

/* What a step back of a second or more means. */
enum step_back {
    STEP_BACK_RESTART,  /* a new operation cycle */
    STEP_BACK_CONTINUE, /* only the clock has started again */
    STEP_BACK_STALE,    /* the stamps are wrong, and no time passes until they have caught up */
    STEP_BACK_GUESS,
};

/* As --step-back names them. */
extern const char *const step_back_names[STEP_BACK_GUESS];

/* How the node's time came to differ from the log's. */
struct clock_counts {
    long stale_stamps;
    long restarts;
    int64_t skipped_us;
};

struct log_clock {
    enum step_back rule;
    int64_t now_us;    /* the node's */
    int64_t offset_us; /* the log's time less the node's */
    int64_t lost_us;   /* what starting again has taken off the log's time */
    int64_t last_log_us;
    int64_t period_us;       /* of the latest log's clock, if it loops */
    int64_t start_us;        /* from which its stamps count, if its header says; else 0 */
    bool has_only_fractions; /* of a second */
    bool may_be_gaps;
    long steps_forward;
    long small_steps_back;
    long stale_to_come;
    long warnings;
    struct clock_counts counts;
};

struct log_clock log_clock_start(int64_t log_us, enum step_back rule);

/* Returns false, and does nothing, if the stamp needs log_clock_break. */
static inline bool log_clock_run(struct log_clock *clock, int64_t log_us)
{
    int64_t ahead_us = log_us - clock->offset_us - clock->now_us;

    if (ahead_us < 0 || ahead_us > CLOCK_GAP_MAX_US) {
        return false;
    }
    clock->last_log_us = log_us;
    clock->steps_forward += ahead_us > 0;
    clock->now_us += ahead_us;
    return true;
}

/* One step may be the first gap of a log whose stamps are all gaps. */
static inline bool log_clock_has_moved(const struct log_clock *clock)
{
    return clock->steps_forward + clock->warnings > 1;
}

enum stamp_place {
    WITHIN_A_LOG,
    FIRST_OF_NEXT_LOG,
    FIRST_OF_NEXT_LOOP,
};

struct stamp {
    int64_t log_us;
    enum stamp_place place;
    bool more_logs_follow;
    int64_t due_us; /* the node's time at which the cycle of the frame's ID would bring it */
};

/* For the frame last read. Returns whether a new operation cycle starts with it. */
bool log_clock_break(struct log_clock *clock, struct stamp stamp, struct lookahead *lookahead);

/* For a log's first frame: puts the clock on that log's scale. Its header may give another start
 * than the last one's. And its reader counts the turns of a looping clock from zero, so those of
 * the logs before are added here, if the stamp then falls near where they ended. */
void log_clock_enter(struct log_clock *clock, struct stamp stamp,
                     const struct lookahead *lookahead);

/* Says what only the whole log shows. Fails if its stamps give no drive. */
bool log_clock_end(const struct log_clock *clock, const char *name, long frames,
                   struct problem *problem);
