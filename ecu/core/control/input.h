/* The node's inputs: what each one is, and what was last heard of it. */
#pragma once

#include "core/can/instant.h"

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
    INPUT_COUNT,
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
    QUANTITY_COUNT,
};

struct input_info {
    char name[16];
    enum quantity quantity;
    bool holds_when_stale;
    double valid_min;
    double valid_max;
    double
        fallback; /* until first seen; infinite for "hot" and the like, NAN for "ask elsewhere" */
};

extern const struct input_info input_infos[INPUT_COUNT];

enum sample_quality {
    SAMPLE_VALID,
    SAMPLE_TOO_HIGH,
    SAMPLE_TOO_LOW,
    SAMPLE_INVALID, /* marked as bad, or missing from a short frame */
};

/* What one frame said about one input. */
struct sample {
    enum sample_quality quality;
    double value; /* NAN if the frame held none */
};

/* Holds a sample that is valid so far against the input's valid range. */
struct sample sample_checked(enum input input, struct sample sample);

struct reading {
    int64_t timeout_us;          /* NEVER_US for an input that cannot be lost or stale */
    int64_t heard_us;            /* the last frame, valid or not; NEVER_US before the first */
    int64_t valid_us;            /* the last valid one, likewise */
    double value;                /* the last valid value; NAN before the first */
    enum sample_quality quality; /* of the last frame */
};

struct reading reading_unseen(int64_t timeout_us);
void reading_take(struct reading *reading, struct sample sample, int64_t now_us);

/* No frame for a whole timeout, or none ever. */
bool reading_is_lost(const struct reading *reading, struct instant *instant);

/* It has a valid value that is younger than its timeout. */
bool reading_is_fresh(const struct reading *reading, struct instant *instant);

/* The value to act on: the reading's own, or the input's fallback. */
double reading_in_use(const struct reading readings[INPUT_COUNT], enum input input,
                      struct instant *instant);
