/* Plays steps on a bench, to their end or to the first failed expectation. */
#pragma once

#include "scenario/failure_trace.h"
#include "scenario/scenario.h"
#include "scenario/verdict.h"

/* It points into the steps. */
struct outcome {
    const struct scenario *scenario; /* NULL for steps from elsewhere */
    const struct setup *setup;
    const struct step *failed_step; /* NULL if it passed */
    int64_t ended_us;               /* in the bench's time */
    int64_t took_us;                /* on the clock */
    struct mismatch mismatch;
    struct failure_trace failure_trace;
};

void outcome_clear(struct outcome *outcome);

void play_steps(struct bench *bench, const GPtrArray *steps, struct outcome *outcome);

/* On a new node in virtual time; or, with a port, on its DUT, which is first reset and cleared of
 * codes unless diagnostics are turned off. `observer` may be NULL. */
void scenario_play(const struct scenario *scenario, struct port *port,
                   const struct node_observer *observer, struct outcome *outcome);
