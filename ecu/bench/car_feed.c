#include "bench/car_feed.h"

#include <math.h>

static void hand_over(struct car_feed *feed, int64_t now_us)
{
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        double value = car_input(&feed->car, input);

        if (!isnan(value) && (feed->withheld_inputs & (1U << input)) == 0) {
            tx_update(feed->restbus, input, value, now_us);
        }
    }
}

void car_feed_start(struct car_feed *feed, const struct profile *profile,
                    struct tx_scheduler *restbus, int64_t now_us)
{
    *feed =
        (struct car_feed){.restbus = restbus, .due_us = (now_us / CAR_STEP_US + 1) * CAR_STEP_US};
    car_start(&feed->car, profile);
    hand_over(feed, now_us);
}

void car_feed_step(struct car_feed *feed, const int32_t outputs[OUTPUTS_MAX])
{
    car_step(&feed->car, (const int32_t[]){outputs[OUTPUT_FAN1_SPEED], outputs[OUTPUT_FAN2_SPEED]});
    hand_over(feed, feed->due_us);
    feed->due_us += CAR_STEP_US;
}
