/* A simulated car that closes the loop around the node. It is illustrative, not a model of any
 * engine: it sizes its cooling system to the profile's thresholds, so that any vehicle's fan
 * cycles at hot idle and rests on the highway. Pure: no clock, allocation or randomness. */
#pragma once

#include "core/control/profile.h"

#define CAR_STEP_US (100 * US_PER_MS)

enum car_control {
    CAR_KEY,     /* 0 off, 1 on with the engine running */
    CAR_SPEED,   /* the speed that the driver aims for */
    CAR_LOAD,    /* percent, on top of a level road: a hill or a trailer */
    CAR_AC,      /* 0 off, 1 on */
    CAR_AMBIENT, /* the air outside */
    CAR_CONTROL_COUNT,
};

struct car_control_info {
    const char *name;
    enum quantity quantity;
    double min;
    double max;
    double initial;
};

extern const struct car_control_info car_control_infos[CAR_CONTROL_COUNT];

/* What the car takes from its profile. */
struct car_design {
    const struct profile *profile;
    double fan_off_degc;
    double pressure_on_kpa;
    double pressure_off_kpa;
    bool engine_drives_fan; /* as no electric fan answers to heat */
    bool has_two_fans;
    bool ecu_works_clutch;
};

/* Between steps a caller may set the controls, within their ranges, and the next two fields. */
struct car {
    double controls[CAR_CONTROL_COUNT];
    double coolant_degc;      /* the truth, whatever the sensor says */
    bool coolant_sensor_open; /* it then reads colder than any real engine */

    struct car_design design;
    double heat;          /* flowing into the coolant, as a multiple of an idling engine's */
    bool clutch_released; /* by the ECU */
    double speed_kmh;
    double pressure_kpa;
    double intake_degc;
};

/* Idling, with a cold engine. The profile must outlive it. */
void car_start(struct car *car, const struct profile *profile);

/* Moves on by CAR_STEP_US, with the fans and the A/C clutch as the outputs show them. */
void car_step(struct car *car, const int32_t outputs[OUTPUTS_MAX]);

/* What the car reports for an input; NAN for one that it does not send. It knows nothing of a
 * profile's own inputs, and holds each at its value until seen. */
double car_input(const struct car *car, enum input input);
