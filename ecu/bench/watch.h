/* Follows one message of the DBC, or one signal in it, through the frames on the bench. */
#pragma once

#include "setup/setup.h"

struct watch {
    struct com_message message;
    const struct dbc_signal *dbc_signal; /* NULL for a whole message */
    struct com_signal signal;

    int64_t heard_us;    /* the last frame that held it; -1 before the first */
    int64_t previous_us; /* the one before that; likewise */
    uint64_t raw;
    enum integrity integrity;
    struct counter_state counter;
};

/* `path` is MESSAGE or MESSAGE.SIGNAL. The setup must outlive the watch. */
bool watch_start(struct watch *watch, const struct setup *setup, const char *path,
                 struct problem *problem);

/* Returns whether the frame held it. */
bool watch_see(struct watch *watch, int64_t time_us, const struct frame *frame);

/* The signal's last value; NAN before the first. */
double watch_value(const struct watch *watch);

/* Whether a frame of its message holds the signal, with that same value. */
bool watch_is_repeated_by(const struct watch *watch, const struct frame *frame);
