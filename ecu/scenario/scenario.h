/* A scenario file, read and checked: the node that it asks for, and its steps.
 * Whatever can be wrong with a file is found here, before anything runs. */
#pragma once

#include "setup/setup.h"

/* In a dtc_set: one of another ECU's codes that ours does not have. */
#define FOREIGN_CODE ((dtc_set)1 << DTCS_MAX)
#define ANY_CODE (2 * FOREIGN_CODE - 1)

enum subject {
    SUBJECT_OUTPUT,
    SUBJECT_ACTIVE_CODES,
    SUBJECT_STORED_CODES,
    SUBJECT_VOLTAGE,
    SUBJECT_CONTINUITY_BETWEEN,
    SUBJECT_CONTINUITY_ACROSS,
    SUBJECT_CAR_COOLANT,
};

/* How a reading may stand to the expected value. An operator is a set of these. */
enum order {
    ORDER_BELOW = 1,
    ORDER_EQUAL = 2,
    ORDER_ABOVE = 4,
};

/* A reading and a value. Codes and continuity read 1 if they are there, else 0. */
struct expectation {
    enum subject subject;
    unsigned which; /* an output, a dtc_set, a net or a part */
    uint8_t other_net;
    unsigned accepted_orders;
    double value;
    char *text; /* as it was typed */
};

enum target {
    TARGET_INPUT,
    TARGET_CAR_CONTROL,
    TARGET_CAR_COOLANT,
};

struct stimulus {
    enum target target;
    unsigned which; /* an input or a car control */
    double value;
};

/* Diagnostic bytes. In an expected reply, none at all means that no reply may come. */
struct byte_pattern {
    int16_t *bytes; /* ANY_BYTE matches each */
    size_t count;
    bool open_ended;
};

enum {
    ANY_BYTE = -1,
};

struct query {
    enum addressing addressing;
    bool functional;
    struct byte_pattern request;
    struct byte_pattern reply;
    char *reply_text; /* as it was typed */
};

enum step_kind {
    STEP_SET,
    STEP_RAMP,
    STEP_STOP,
    STEP_SEND,
    STEP_KEY_OFF,
    STEP_KEY_ON,
    STEP_KEY_CYCLE,
    STEP_DRIVE,
    STEP_WAIT,
    STEP_EXPECT, /* throughout its duration, which may be 0 */
    STEP_EXPECT_WITHIN,
    STEP_REQUEST,
    STEP_FAULT,
    STEP_UNPLUG,
    STEP_PLUG,
};

struct step {
    enum step_kind kind;
    long line;
    char *text;
    int64_t duration_us;
    struct stimulus *stimuli;
    size_t stimulus_count;
    struct expectation *expectations;
    size_t expectation_count;
    struct query query;
    struct fault fault; /* its part serves the plugs too */
    struct frame frame;
};

struct scenario {
    char *path;
    char *profile; /* the name or the path that its own line gives; may be NULL */
    struct setup *setup;
    struct step *steps;
    size_t step_count;
};

struct scenario_request {
    struct setup_request setup; /* its profile and its settings win over the file's */
    bool on_bus;                /* refuse whatever needs the inside of our own node */
};

/* Both return NULL after a problem. `text` is from base/file.h. */
struct scenario *scenario_load(const char *path, const struct scenario_request *request,
                               struct problem *problem);
struct scenario *scenario_parse(const char *path, const char *text,
                                const struct scenario_request *request, struct problem *problem);
void scenario_free(struct scenario *scenario);
