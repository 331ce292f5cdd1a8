/* Gives each recorded step its place among the frames of its log. */
#pragma once

#include "scenario/recorded_steps.h"

struct step_player {
    const struct recorded_steps *steps;
    size_t next;
    int64_t next_log_us; /* nothing is due before it; NEVER_US after the last */
    unsigned long frames_at_that_time;
};

/* `steps` may be NULL for none. */
struct step_player step_player_of(const struct recorded_steps *steps);

/* The next step that came before the next frame, which has this time; else NULL, which counts the
 * frame as played. */
const struct timed_step *step_player_next(struct step_player *player, int64_t log_us);
