/* Plays steps on a bench, to their end or to the first failed expectation. */
#pragma once

#include "scenario/failure_trace.h"
#include "scenario/rig.h"
#include "scenario/scenario.h"
#include "scenario/verdict.h"

struct change {
    int64_t time_us;
    char *text;
};

/* It points into the steps, and outlives the setup. */
struct outcome {
    const struct scenario *scenario; /* NULL for steps from elsewhere */
    char *vehicle_name;
    int64_t ended_us; /* in the bench's time */
    int64_t took_us;  /* on the clock */
    struct transcript printed;
    struct cleared_codes cleared_codes; /* what a DUT held before */

    const struct step *failed_step; /* NULL if it passed, and then the rest is empty */
    struct mismatch mismatch;
    bool halted;                                 /* a program crashed or exited */
    char *faults;                                /* in force at the failure; may be empty */
    struct change changes[FAILURE_TRACE_LENGTH]; /* the last ones, oldest first */
    size_t change_count;
};

void outcome_clear(struct outcome *outcome);

void play_steps(struct bench *bench, const GPtrArray *steps, struct outcome *outcome);

/* On a fresh bench of the rig. `observer` may be NULL. After a problem there is no outcome. */
bool scenario_play(const struct scenario *scenario, const struct setup *setup, struct rig *rig,
                   const struct node_observer *observer, struct outcome *outcome,
                   struct problem *problem);
