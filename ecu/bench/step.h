/* A step: one thing that is done to the bench, or expected of it. A scenario, the HTTP API, the
 * panel and --fault all speak in steps. scenario/ reads them from text, and checks them. */
#pragma once

#include <glib.h>

#include "base/exact_number.h"
#include "core/node/node.h"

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
    SUBJECT_SIGNAL,
    SUBJECT_CYCLE, /* in seconds */
    SUBJECT_INTACT,
    SUBJECT_PRESENT,
    SUBJECT_ALIVE, /* any frame of the ECU will do */
};

/* How a reading may stand to the expected value. An operator is a set of these. */
enum order {
    ORDER_BELOW = 1,
    ORDER_EQUAL = 2,
    ORDER_ABOVE = 4,
};

/* A reading and a value. What is there or not, such as a code, reads 1 or 0. */
struct expectation {
    enum subject subject;
    unsigned which; /* an output, a dtc_set, a net or a part */
    uint8_t other_net;
    unsigned accepted_orders;
    double value;
    struct exact_number exact; /* the value, if it was typed as a number past 2^53; else zeroes */
    double tolerance;          /* how far off a reading is still equal */
    char *path;                /* MESSAGE or MESSAGE.SIGNAL, where the subject is one */
    char *text;                /* as it was typed */
};

enum target {
    TARGET_INPUT,
    TARGET_SIGNAL,
    TARGET_CAR_CONTROL,
    TARGET_CAR_COOLANT,
};

struct stimulus {
    enum target target;
    unsigned which; /* an input, or a car control */
    double value;
    char *path;   /* of a signal */
    uint64_t raw; /* likewise; it counts where no double stands for it */
};

enum {
    ANY_BYTE = -1,
};

/* Diagnostic bytes. In an expected reply, none at all means that no reply may come. */
struct byte_pattern {
    int16_t bytes[MESSAGE_BYTES_MAX]; /* ANY_BYTE matches each */
    size_t count;
    bool open_ended;
};

struct query {
    enum addressing addressing;
    bool functional;
    bool clears_codes; /* in place of a request: by whichever protocol the DUT has */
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
    STEP_PAUSE_SCRIPT, /* of the demo's drive */
    STEP_WAIT,
    STEP_EXPECT, /* throughout its duration, which may be 0 */
    STEP_EXPECT_WITHIN,
    STEP_REQUEST,
    STEP_RESTBUS_FAULT,

    /* These bypass the bus. */
    STEP_FAULT,
    STEP_UNPLUG,
    STEP_PLUG,
    STEP_JUMPER,
    STEP_REMOVE_JUMPER,
    STEP_CLEAR_CODES,
    STEP_CALIBRATE,

    /* The bench makes these of the steps above, so only a recording has words for them. */
    STEP_HOLD,

    /* Only a log brings these about, so they have no words. */
    STEP_RESTART,
    STEP_HAND_TO_NODE, /* a frame with an ID that the node sends itself, which no bus may get */
};

struct step {
    enum step_kind kind;
    const char *file; /* the included one that has it; else NULL */
    long line;
    char *text; /* one line that reads as this step; a step that bypasses the bus must have it */
    int64_t duration_us;
    GArray *stimuli;
    GArray *expectations;
    struct query *query; /* of a request */
    struct fault fault;  /* its part serves the plugs too */
    char *message;       /* of a restbus fault, which goes by this name */
    struct jumper jumper;
    struct frame frame;
    struct hold hold;
    GArray *changes;                 /* of struct calibration_change; else NULL */
    struct fault_list launch_faults; /* of a restart */
};

struct step *step_new(enum step_kind kind);
void step_free(void *step);

/* STEP_FAULT, or STEP_RESTBUS_FAULT. */
enum step_kind step_kind_for(const struct node_setup *node, const struct fault *fault);

/* "failed", "skew -25", "silent", "ok"; and the whole step. The caller frees them. */
char *fault_text(const struct node_setup *node, const struct fault *fault);
char *fault_line(const struct node_setup *node, const struct fault *fault);

static inline struct stimulus *stimulus_at(const struct step *step, size_t index)
{
    return &g_array_index(step->stimuli, struct stimulus, index);
}

static inline struct expectation *expectation_at(const struct step *step, size_t index)
{
    return &g_array_index(step->expectations, struct expectation, index);
}

static inline bool asks_for_equality(const struct expectation *expectation)
{
    return expectation->accepted_orders == ORDER_EQUAL ||
           expectation->accepted_orders == (ORDER_BELOW | ORDER_ABOVE);
}

/* NAN is no reading, and never accepted. */
bool expectation_accepts(const struct expectation *expectation, double reading);

/* Such a step reaches into the node, so no frame shows it, and a replay needs the step itself. */
bool step_bypasses_bus(const struct step *step);

/* Only a calibration can fail, and then nothing changes. */
struct calibration_error step_apply_to_node(const struct step *step, struct node *node,
                                            int64_t time_us);
