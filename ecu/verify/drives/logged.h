/* Makes a drive of a real log: its readings, at a pace that any correct ECU can follow. */
#pragma once

#include "verify/inquiry.h"

struct logged_reading {
    int64_t time_us;
    enum input input;
    double value;
};

struct logged_drive {
    char *name;
    GArray *readings; /* each valid one that differs from the last of its input */
    int64_t length_us;
    double last_values[INPUTS_MAX];
};

/* Returns the observer that fills it, for the node that the log is replayed through. */
struct node_observer logged_drive_start(struct logged_drive *drive, const char *name);
void logged_drive_clear(struct logged_drive *drive);

/* Adds a check that is named after the log. */
void plan_logged_drive(struct inquiry *inquiry, const struct logged_drive *drive,
                       GPtrArray *checks);
