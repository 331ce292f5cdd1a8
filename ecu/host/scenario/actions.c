#include "host/scenario/actions.h"

#include <math.h>
#include <string.h>

static void take_from_car(struct rig *rig, enum input input)
{
    rig->feed.withheld_inputs |= 1U << input;
}

static bool car_feeds(const struct rig *rig, enum input input)
{
    return rig->driving && (rig->feed.withheld_inputs >> input & 1U) == 0 &&
           !isnan(car_input(&rig->feed.car, input));
}

/* The car's own changes wait for their cycle; one that a step makes shows at once. */
static void send_car_inputs(struct rig *rig)
{
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        if (car_feeds(rig, input)) {
            sender_set(&rig->sender, input, car_input(&rig->feed.car, input), rig->tether->now_us);
        }
    }
}

void act_set(struct rig *rig, const struct step *step)
{
    for (size_t i = 0; i < step->assignment_count; i++) {
        const struct assignment *assignment = &step->assignments[i];

        switch (assignment->target) {
        case TARGET_INPUT:
            take_from_car(rig, assignment->which);
            sender_set(&rig->sender, assignment->which, assignment->value, rig->tether->now_us);
            break;
        case TARGET_CAR_CONTROL:
            rig->feed.car.controls[assignment->which] = assignment->value;
            break;
        case TARGET_CAR_COOLANT:
            rig->feed.car.coolant_degc = assignment->value;
            break;
        }
    }
    send_car_inputs(rig);
}

void act_stop(struct rig *rig, const struct step *step)
{
    for (size_t i = 0; i < step->assignment_count; i++) {
        take_from_car(rig, step->assignments[i].which);
        sender_stop(&rig->sender, step->assignments[i].which);
    }
}

void act_drive(struct rig *rig)
{
    if (!rig->driving) {
        car_feed_start(&rig->feed, &rig->setup->profile, &rig->sender, rig->tether->now_us);
        rig->driving = true;
    }
    rig->feed.withheld_inputs = 0;
    send_car_inputs(rig);
}

void act_turn_key(struct rig *rig, bool on)
{
    rig->feed.car.controls[CAR_KEY] = on;
    sender_set(&rig->sender, INPUT_IGNITION, on ? IGNITION_RUN : IGNITION_OFF, rig->tether->now_us);
    send_car_inputs(rig);
}

void act_begin_ramp(struct rig *rig, const struct step *step)
{
    rig->ramp = (struct ramp){.step = step, .start_us = rig->tether->now_us};
    memcpy(rig->ramp.start_values, rig->sender.values, sizeof rig->ramp.start_values);
    for (size_t i = 0; i < step->assignment_count; i++) {
        take_from_car(rig, step->assignments[i].which);
    }
}

void act_end_ramp(struct rig *rig)
{
    act_set(rig, rig->ramp.step);
    rig->ramp.step = NULL;
}
