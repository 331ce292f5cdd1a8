/* The demo's drive: a script that works the car's controls, phase by phase. It counts the car's
 * steps and reads no clock, so it is the same at any playing speed. */
#pragma once

#include "bench/car.h"

enum drive_phase {
    DRIVE_WARM_UP,
    DRIVE_HOT_IDLE,
    DRIVE_AC,
    DRIVE_HIGHWAY,
    DRIVE_SENSOR_FAILURE,
    DRIVE_RECOVERY,
    DRIVE_OVER,
    DRIVE_BY_HAND, /* someone else works the controls */
};

struct drive {
    enum drive_phase phase;
    bool loops;
    int64_t phase_us; /* how long it has lasted */
    unsigned fan_stops;
    bool fan_was_on;
};

/* For programs: "hot-idle". For people: "Hot idle", and a sentence on what the car does. */
struct phase_words {
    const char *name;
    const char *title;
    const char *story;
};

struct phase_words drive_words(const struct drive *drive);

void drive_start(struct drive *drive, struct car *car, bool loops);

/* Before each step of the car. */
void drive_step(struct drive *drive, struct car *car, const int32_t outputs[OUTPUTS_MAX]);

/* Leaves the controls as they are, to someone else, until drive_resume. */
void drive_hand_over(struct drive *drive, struct car *car);
void drive_resume(struct drive *drive, struct car *car);
