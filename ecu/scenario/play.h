/* Plays a scenario to its end, or to its first failed expectation. */
#pragma once

#include "scenario/verdict.h"

/* It points into the scenario. */
struct outcome {
    const struct scenario *scenario;
    const struct step *failed_step; /* NULL if it passed */
    int64_t ended_us;               /* in the scenario's own time */
    int64_t took_us;                /* on the clock */
    struct mismatch mismatch;
    struct failure_trace failure_trace;
};

/* On a bus, it first resets the ECU and clears its codes, unless diagnostics are turned off.
 * `observer` may be NULL. */
void scenario_play(const struct scenario *scenario, struct dut_port *dut_port,
                   const struct node_observer *observer, struct outcome *outcome);
