/* The node's inputs: what each one is, and what was last heard of it. */
#pragma once

#include <stddef.h>

#include "core/can/instant.h"
#include "core/com/sample.h"

/* The rows that code refers to. A row needs no name here, and a profile can add its own. */
enum input {
    INPUT_COOLANT_TEMP,
    INPUT_AC_REQUEST,
    INPUT_VEHICLE_SPEED,
    INPUT_AC_PRESSURE,
    INPUT_IGNITION,
    INPUT_ALDL_GROUNDED,
    INPUT_AC_CLUTCH,
    INPUT_BLOWER_ON,
    INPUT_ENGINE_SPEED,
    INPUT_INTAKE_AIR_TEMP,
    INPUT_CONTROL1_VOLTAGE,
    INPUT_CONTROL2_VOLTAGE,
    INPUTS_MAX = 24,
};

enum ignition {
    IGNITION_OFF,
    IGNITION_ACCESSORY,
    IGNITION_RUN,
    IGNITION_START,
};

static inline bool key_is_on(enum ignition ignition)
{
    return ignition >= IGNITION_RUN;
}

/* What a number measures. Each has one unit inside the node. */
enum quantity {
    QUANTITY_STATE, /* a whole number with no unit */
    QUANTITY_DEGC,
    QUANTITY_KMH,
    QUANTITY_KPA,
    QUANTITY_RPM,
    QUANTITY_VOLTS,
    QUANTITY_SECONDS,
    QUANTITY_PERCENT,
    QUANTITY_PERCENT_PER_S,
    QUANTITY_AMPS,
    QUANTITY_OHMS,
    QUANTITY_COUNT,
};

enum input_role {
    INPUT_IS_MAIN,         /* every car is expected to send it */
    INPUT_IS_OPTIONAL,     /* it is missed only once it has been there */
    INPUT_IS_CONTROL_WIRE, /* a measurement for a driver's monitor alone */
};

enum input_fault {
    INPUT_LOST,
    INPUT_TOO_HIGH,
    INPUT_TOO_LOW,
    INPUT_INVALID,
    INPUT_FAULT_COUNT,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best */
struct input_info {
    char name[24];
    uint16_t did;
    enum input_role role;
    enum quantity quantity;
    double valid_min;
    double valid_max;
    double fallback; /* until seen; infinite for "hot" and the like, NAN for "ask elsewhere" */
    bool holds_when_stale;
    double stale_fallback;                 /* if it does not */
    uint16_t obd_codes[INPUT_FAULT_COUNT]; /* 0 for a fault that sets none */
};

/* An own input with a unit travels as a signed 32-bit number of thousandths. */
enum {
    OWN_INPUT_STEPS = 1000,
    OWN_INPUT_LIMIT = 1000000, /* of its range, either way */
    OWN_INPUT_FIRST_DID = 0x0180,
};

/* Every profile starts with these rows. */
extern const struct input_info builtin_inputs[];
extern const size_t builtin_input_count;

enum sample_quality quality_of_value(const struct input_info *info, double value);

/* Holds a sample that is valid so far against the input's valid range. */
struct sample sample_checked(const struct input_info *info, struct sample sample);

struct reading {
    const struct input_info *info;
    int64_t timeout_us;          /* NEVER_US for an input that cannot be lost or stale */
    int64_t heard_us;            /* the last frame, valid or not; NEVER_US before the first */
    int64_t valid_us;            /* the last valid one, likewise */
    double value;                /* the last valid value; NAN before the first */
    double actual;               /* the last value, in range or not; likewise */
    enum sample_quality quality; /* of the last frame */
};

struct reading reading_unseen(const struct input_info *info, int64_t timeout_us);
void reading_take(struct reading *reading, const struct sample *sample, int64_t now_us);

/* No frame for a whole timeout, or none ever. */
bool reading_is_lost(const struct reading *reading, struct instant *instant);

/* It has a valid value that is younger than its timeout. */
bool reading_is_fresh(const struct reading *reading, struct instant *instant);

/* The value to act on: the reading's own, or one of the input's fallbacks. */
double reading_in_use(const struct reading *reading, struct instant *instant);
