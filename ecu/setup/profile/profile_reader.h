/* What the readers of a profile's sections share: their state, and the small languages of flags
 * and comparisons. They give a cause; parse.c adds the file and reader->line. */
#pragma once

#include "setup/profile/vehicle.h"

#define COMMAND_FLAGS (flag_bit(FLAG_FAN_ON) | flag_bit(FLAG_FAN_HIGH) | flag_bit(FLAG_FAN_FORCED))

enum {
    NOT_IN_FILE = -1, /* as a line: the fault lies in an override */
};

struct profile_reader {
    struct vehicle *vehicle;
    struct profile *profile;
    struct problem *problem;
    long line;
    long part_lines[CIRCUIT_PARTS_MAX];
    uint8_t flag_count;
};

void name_builtin_flags(struct profile_reader *reader);
bool define_flag(struct profile_reader *reader, const char *name, uint8_t *flag);

/* Flags that must all hold, "!" before those that must not; or "always". */
bool read_condition(struct profile_reader *reader, char *text, flag_set allowed,
                    struct condition *condition);

/* Marks it as used. Returns NULL after a problem. */
struct calibration *use_calibration(struct profile_reader *reader, const char *key);

/* Lays the problem at the place where that number was given. Returns false. */
bool blame_calibration(struct profile_reader *reader, const struct calibration *calibration);

/* "INPUT > KEY", then perhaps "until <= KEY". */
bool read_switch(struct profile_reader *reader, char *text, struct threshold_switch *parsed);
