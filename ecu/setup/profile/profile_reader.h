/* What the readers of a profile's sections share: their state, and words, flags and
 * numbers. They give a cause; parse.c adds the file and reader->line. */
#pragma once

#include "setup/profile/calibration_text.h"

#define RULE_FLAGS (~COMMAND_FLAGS)

enum {
    NOT_IN_FILE = -1, /* as a line: the fault lies in an override */
};

struct profile_reader {
    struct vehicle *vehicle;
    struct profile *profile;
    struct calibrations *calibrations; /* the vehicle's */
    calibration_index no_delay;
    struct problem *problem;
    const char *text; /* which the values of its lines point into */
    long line;
    long part_lines[CIRCUIT_PARTS_MAX];
    long after_run_level_line;
    uint8_t flag_count;
    flag_set read_flags;   /* by any condition */
    dtc_set renamed_codes; /* by [j1939] */
};

struct token {
    char text[200];
};

/* Signs end a word, so "a>=b" needs no spaces. The text is "" at the end. */
struct token next_token(char **rest);

/* Ends the text before that word, and returns what follows it; NULL if it is not there. */
char *cut_at(char *text, const char *keyword);

/* Cuts the next item off a list with commas, which may have decimal commas too. NULL at the end. */
char *next_item(char **rest);

/* Finds a word in a list that ends with NULL. */
bool choose(struct profile_reader *reader, const char *typed, const char *const *choices,
            const char *what, size_t *choice);
bool has_room(struct profile_reader *reader, size_t count, size_t limit);

void name_builtin_flags(struct profile_reader *reader);
bool is_flag(const struct profile_reader *reader, const char *name);
bool define_flag(struct profile_reader *reader, const char *name, uint8_t *flag);

/* Flags that must all hold, "!" before those that must not; or "always". */
bool read_condition(struct profile_reader *reader, char *text, flag_set allowed,
                    struct condition *condition);

/* Marks it as used. */
bool use_calibration(struct profile_reader *reader, const char *key, calibration_index *index);

/* Lays the problem at the place where that number was given. Returns false. */
bool blame_calibration(struct profile_reader *reader, calibration_index index);

/* Holds the number to the name, quantity and limits of `range`, now and whenever it changes. */
bool limit_number(struct profile_reader *reader, calibration_index index,
                  const struct input_info *range);

/* A key of [calibration], or a number with its unit, in that range. */
bool read_number(struct profile_reader *reader, char *text, const struct input_info *range,
                 calibration_index *index);
bool read_delay(struct profile_reader *reader, char *text, calibration_index *delay);

/* Takes the name of an input that rules may follow. */
bool read_input_name(struct profile_reader *reader, char **rest, enum input *input);
