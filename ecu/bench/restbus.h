/* Sends what the rest of the car would: the inputs, and any signal of the DBC that a step names.
 * Its table starts as the setup's, and grows. Its slots are its own business.
 * It also keeps what steps and the car say of the messages that our node sends. Their frames stay
 * inside, and the node gets each change as a hold. */
#pragma once

#include "bench/step.h"
#include "setup/setup.h"

/* It must not move. */
struct restbus {
    const struct setup *setup;
    struct message_table table;
    struct tx_scheduler tx;
    GHashTable *slots; /* of the signals that steps have named, by path */
    GPtrArray *paths;  /* the reverse, from the setup's last slot on */
    GArray *kept;      /* the own sensors, and then each signal that has a path */
    size_t sensor_count;
    GArray *ramps;
    int64_t ramp_start_us;
    int64_t ramp_duration_us;
};

/* The setup must outlive it. */
void restbus_open(struct restbus *restbus, const struct setup *setup);
void restbus_close(struct restbus *restbus);

/* The step reader has checked each stimulus, which is of an input or a signal. An input that is set
 * gets its signal back, if that has been set by its own name. */
void restbus_set(struct restbus *restbus, const struct stimulus *stimulus, int64_t now_us);
void restbus_stop(struct restbus *restbus, const struct stimulus *stimulus);
void restbus_set_fault(struct restbus *restbus, const char *message, struct misbehaviour fault);

/* Each frame until restbus_end_ramp carries the values of its own time. */
void restbus_start_ramp(struct restbus *restbus, const struct step *step, int64_t now_us);
void restbus_end_ramp(struct restbus *restbus);

/* Call it before the frames of that time are taken from `tx`. */
void restbus_move_ramp(struct restbus *restbus, int64_t now_us);

/* Whether our node has yet to hear of some change; and each of those, as a step. The caller frees
 * the array. */
bool restbus_has_holds(const struct restbus *restbus);
GPtrArray *restbus_take_holds(struct restbus *restbus);

/* MESSAGE.SIGNAL; NULL for a slot that the setup has made. */
const char *restbus_path_of(const struct restbus *restbus, size_t slot);
