/* A number of the profile that shows in what the ECU does, and so can be measured. */
#pragma once

#include "verify/inquiry.h"

enum number_kind {
    NUMBER_THRESHOLD,   /* an input is moved across it */
    NUMBER_ENGINE_TIME, /* likewise the time before key-off */
    NUMBER_FITTED,      /* it takes the value with which our node does as the ECU did */
    NUMBER_OF_WIRING,   /* it is not the ECU's */
};

struct number {
    calibration_index index;
    char name[80];
    enum number_kind kind;
    enum input input; /* that it is a value of; INPUTS_MAX for none */
    bool is_monitors; /* it bears on codes, and on the fan only through the failsafe */

    /* Of a threshold. */
    enum relation relation;
    bool sets;
    const struct threshold_switch *owner; /* NULL for an end of the after-run */
};

struct measurement {
    enum finding {
        FOUND_NOTHING, /* the run stopped, or the check has its verdict already */
        FOUND_NO_WAY,  /* no experiment shows it */
        FOUND_BLOCKED, /* another fault keeps the ECU from the state in which it shows */
        FOUND_SAME,    /* as far as the signals can tell */
        FOUND_OTHER,
        FOUND_ABSENT,      /* the behaviour is not there */
        FOUND_UNEXPLAINED, /* the ECU does what no value of it would bring about */
    } finding;
    double value;  /* for our node to do as the ECU does; NAN if there is none */
    bool is_vague; /* that is only the middle of a wide range */
    bool by_codes;
    char *text;
    GPtrArray *experiments; /* that show the ECU's value; and that show the profile's */
    GPtrArray *nominal_experiments;
};

/* All of the profile's, in the order in which they are best measured. */
GArray *numbers_of(const struct vehicle *vehicle, const struct profile *profile);

/* Sets one in the block, and moves its partner if the two would be out of order. */
void number_adopt(const struct inquiry *inquiry, const struct number *number, double value,
                  struct block *block);

/* The fitted block, with that value. */
struct block block_with(const struct inquiry *inquiry, const struct number *number, double value);

/* "107.5 degC", "45.0 s" */
struct value_text number_text(const struct inquiry *inquiry, const struct number *number,
                              double value);

/* "on above 107 degC", "56 km/h (assumed)". The caller frees it. */
char *describe_number(const struct inquiry *inquiry, const struct number *number);
