/* Lets the simulated car drive the restbus's inputs. */
#pragma once

#include "bench/car.h"
#include "core/node/node.h"

struct car_feed {
    struct car car;
    struct tx_scheduler *restbus;
    unsigned withheld_inputs; /* one bit for each input that the caller sets or stops itself */
    int64_t due_us;           /* the next step: a whole multiple of CAR_STEP_US */
};

/* Starts a cold car, and hands its first values to the restbus, which must outlive the feed. */
void car_feed_start(struct car_feed *feed, const struct profile *profile,
                    struct tx_scheduler *restbus, int64_t now_us);

/* Takes the step of due_us, with the fans as the node's `outputs` have them. Call it before the
 * restbus is polled for that time. */
void car_feed_step(struct car_feed *feed, const int32_t outputs[OUTPUTS_MAX]);
