/* The ECU's own sensors: inputs whose signal is in a message that the node sends. No other node
 * gives them frames, so a step holds each at a value, and the node samples that on a cycle. */
#pragma once

#include "core/com/tx_scheduler.h"
#include "core/node/node_setup.h"

/* What a step says of an own sensor, or of any signal that the node sends. */
struct hold {
    struct com_signal row; /* its slot is the sensor's input, or else SLOT_CONSTANT */
    size_t message;        /* the place in the table of the one that the node sends */
    uint64_t raw;
    bool releases; /* it has no value from now on */
    bool at_once;  /* a change does not wait for the message's cycle */
};

struct sensor {
    enum input input;
    struct table_row row; /* as the input is read */
    bool is_held;
    uint64_t raw;
    int64_t due_us; /* its next sample; NEVER_US while nothing holds it or its bits */
};

struct sensors {
    struct sensor *items;
    size_t count;
};

struct sensors sensors_in(struct arena *arena, const struct node_setup *setup);

/* None of them is held, and no signal is. */
void sensors_start(struct sensors *sensors, const struct node_setup *setup,
                   struct tx_scheduler *tx);

void sensors_hold(struct sensors *sensors, const struct node_setup *setup, struct tx_scheduler *tx,
                  const struct hold *hold, int64_t now_us);

/* Makes each due, as after a boot. */
void sensors_sample_anew(struct sensors *sensors, int64_t now_us);

/* While it is, frames of its message from elsewhere do not count. */
bool sensor_is_held(const struct sensors *sensors, enum input input);

/* Returns whether one is due, and books the next. */
bool sensor_sample(struct sensor *sensor, const struct node_setup *setup,
                   const struct tx_scheduler *tx, struct instant *instant, struct sample *sample);
