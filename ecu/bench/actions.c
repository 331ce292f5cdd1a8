#include "bench/actions.h"

#include <math.h>
#include <string.h>

static void take_from_car(struct bench *bench, enum input input)
{
    bench->feed.withheld_inputs |= 1U << input;
}

static bool car_feeds(const struct bench *bench, enum input input)
{
    return bench->driving && (bench->feed.withheld_inputs >> input & 1U) == 0 &&
           !isnan(car_input(&bench->feed.car, input));
}

/* The car's own changes wait for their cycle; one that a step makes shows at once. */
static void send_car_inputs(struct bench *bench)
{
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        if (car_feeds(bench, input)) {
            tx_set(&bench->restbus, input, car_input(&bench->feed.car, input),
                   bench->dut_port->now_us);
        }
    }
}

void act_set(struct bench *bench, const struct step *step)
{
    for (size_t i = 0; i < step->stimulus_count; i++) {
        const struct stimulus *stimulus = &step->stimuli[i];

        switch (stimulus->target) {
        case TARGET_INPUT:
            take_from_car(bench, stimulus->which);
            tx_set(&bench->restbus, stimulus->which, stimulus->value, bench->dut_port->now_us);
            break;
        case TARGET_CAR_CONTROL:
            bench->feed.car.controls[stimulus->which] = stimulus->value;
            break;
        case TARGET_CAR_COOLANT:
            bench->feed.car.coolant_degc = stimulus->value;
            break;
        }
    }
    send_car_inputs(bench);
}

void act_stop(struct bench *bench, const struct step *step)
{
    for (size_t i = 0; i < step->stimulus_count; i++) {
        take_from_car(bench, step->stimuli[i].which);
        tx_stop(&bench->restbus, step->stimuli[i].which);
    }
}

void act_drive(struct bench *bench)
{
    if (!bench->driving) {
        car_feed_start(&bench->feed, &bench->setup->profile, &bench->restbus,
                       bench->dut_port->now_us);
        bench->driving = true;
    }
    bench->feed.withheld_inputs = 0;
    send_car_inputs(bench);
}

void act_turn_key(struct bench *bench, bool on)
{
    bench->feed.car.controls[CAR_KEY] = on;
    tx_set(&bench->restbus, INPUT_IGNITION, on ? IGNITION_RUN : IGNITION_OFF,
           bench->dut_port->now_us);
    send_car_inputs(bench);
}

void act_begin_ramp(struct bench *bench, const struct step *step)
{
    bench->ramp = (struct ramp){.step = step, .start_us = bench->dut_port->now_us};
    memcpy(bench->ramp.start_values, bench->restbus.values, sizeof bench->ramp.start_values);
    for (size_t i = 0; i < step->stimulus_count; i++) {
        take_from_car(bench, step->stimuli[i].which);
    }
}

void act_end_ramp(struct bench *bench)
{
    act_set(bench, bench->ramp.step);
    bench->ramp.step = NULL;
}
