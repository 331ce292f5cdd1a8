/* A vehicle's fan wiring: parts, each between two nets, and what can go wrong with them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define USUAL_BATTERY_VOLTS 12.6

enum {
    NET_GROUND,
    NET_BATTERY,
    CIRCUIT_NETS_MAX = 64,
    CIRCUIT_PARTS_MAX = 64,
    CIRCUIT_NAME_BYTES = 64,
    JUMPERS_MAX = 8,
    NO_PART = 255,
};

/* Facts about the car that are true or false, one a bit. control/flags.h numbers them. */
typedef uint32_t flag_set;

struct condition {
    flag_set all_of;
    flag_set none_of;
};

static inline bool condition_holds(struct condition condition, flag_set flags)
{
    return (flags & condition.all_of) == condition.all_of && (flags & condition.none_of) == 0;
}

enum part_kind {
    PART_FUSE, /* or a fusible link */
    PART_WIRE,
    PART_GROUND, /* from a net to the chassis */
    PART_SWITCH,
    PART_DRIVER, /* a low-side transistor, which survives a short */
    PART_COIL,   /* stands for its whole relay */
    PART_CONTACT_NO,
    PART_CONTACT_NC,
    PART_MOTOR,
    PART_RESISTOR,
    PART_SENSOR, /* the coolant sensor: on no net, but it can fail */
    PART_KIND_COUNT,
};

struct part {
    const char *name;
    enum part_kind kind;
    uint8_t from;
    uint8_t to;
    uint8_t whole;         /* the relay of a contact, or the motor of a winding */
    bool assumed;          /* the manual does not show it */
    bool pwm;              /* a driver that conducts only for the duty's share of the time */
    struct condition when; /* a switch or a driver conducts while it holds */
    uint16_t ohms_index;   /* in the block of calibrations; 0 for what is usual for its kind */
    uint16_t speed_index;  /* likewise, of a motor's further winding: its share of full speed */
};

static inline bool is_contact(const struct part *part)
{
    return part->kind == PART_CONTACT_NO || part->kind == PART_CONTACT_NC;
}

/* Its whole stands for it where a part is unplugged or has a role. */
static inline bool is_piece(const struct part *part)
{
    return is_contact(part) || part->speed_index != 0;
}

struct circuit {
    const struct part *parts;
    const char *const *net_names;
    const double *calibration;
    uint16_t battery_index; /* of its voltage in that block; 0 for the usual one */
    uint8_t part_count;
    uint8_t net_count;
};

enum fault_kind {
    FAULT_NONE,
    FAULT_OPEN,   /* also blown, lifted, failed and stuck open */
    FAULT_CLOSED, /* a stuck switch or driver, a welded contact */
    FAULT_SHORT_TO_GROUND,
    FAULT_SHORT_TO_BATTERY,
    FAULT_SKEW,
};

/* A fused test lead between two nets. */
struct jumper {
    uint8_t from;
    uint8_t to;
    bool blown;
};

/* One bit a part. */
typedef uint64_t part_set;

_Static_assert(CIRCUIT_PARTS_MAX <= 64, "a part_set has a bit for each");

static inline part_set part_bit(size_t part)
{
    return (part_set)1 << part;
}

/* A part that conducts, a short or a jumper. */
struct branch {
    uint8_t from;
    uint8_t to;
    uint8_t part;
    bool fusible;
    double ohms; /* 0 for a closed part */
};

/* A copy has its own faults and jumpers, but shares the voltages: measure it, never settle it. */
struct circuit_state {
    const struct circuit *circuit;
    const double *calibration;
    uint8_t faults[CIRCUIT_PARTS_MAX]; /* each an enum fault_kind */
    part_set unplugged;
    part_set blown;     /* fuses that a short has taken out */
    part_set energised; /* coils */
    flag_set flags;     /* what the switches and drivers last saw */
    flag_set watched_flags;
    uint8_t duty_percent;
    bool drivers_dead; /* their computer has no power */
    struct jumper jumpers[JUMPERS_MAX];
    uint8_t jumper_count;
    bool settled;
    /* Under PWM these two are means over its period. */
    uint8_t percent[CIRCUIT_PARTS_MAX]; /* of battery voltage, across each intact part; a motor's
                                           speed */
    double *volts;                      /* by net, as are the next two */
    double *pulse_volts;                /* while a PWM driver is on; `volts` if none is */
    double *gap_volts;                  /* between its pulses */
    /* Working memory, which the meter uses too. It keeps nothing from one call to the next. */
    struct branch *branches;
    double *matrix;
};

static inline double battery_volts_of(const struct circuit_state *state)
{
    uint16_t index = state->circuit->battery_index;

    return index != 0 ? state->calibration[index] : USUAL_BATTERY_VOLTS;
}

/* What a level that suits the usual battery comes to on another. */
static inline double in_step_with_battery(double usual_volts, double battery_volts)
{
    return usual_volts * (battery_volts / USUAL_BATTERY_VOLTS);
}
