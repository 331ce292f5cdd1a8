/* Where the ECU meets the car's wiring. It knows no more of the wiring than this. */
#pragma once

#include "core/control/flags.h"
#include "core/control/input.h"
#include "core/dtc/code.h"

enum {
    DRIVER_COUNT = 2,
};

struct driver_info {
    char role[8];
    enum input voltage; /* a measured voltage of its control wire, which outranks the solved one */
    enum dtc dtc;
};

extern const struct driver_info driver_infos[DRIVER_COUNT];

/* Under PWM a driver is both on and off. */
struct driver_pin {
    bool on;
    bool off;
    double on_volts;
    double off_volts;
};

struct pins {
    flag_set sensed; /* the digital inputs that read high */
    struct driver_pin drivers[DRIVER_COUNT];
};

struct connector {
    void *wiring;
    /* Works the wiring with these, and returns the pins once its relays stand still. */
    struct pins (*settle)(void *wiring, flag_set flags, uint8_t duty_percent);
};
