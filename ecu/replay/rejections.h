/* Why an input's frames were invalid, and what the values in them point to. */
#pragma once

#include <glib.h>

#include "setup/setup.h"

/* Its frames are then of our own making, and no message should speak of them or of a DBC file. */
static inline bool is_fed_by_a_table(const struct setup *setup, enum input input)
{
    return setup->bindings.input_places[input].signal == NULL;
}

/* Starts from all zeroes. */
struct rejections {
    long frames;
    long by_cause[CAUSE_COUNT];
    long numbers; /* of the frames, those with a number that was out of range */
    double min;   /* of those numbers */
    double max;
    double raw_min; /* likewise, or with none of them, of any that was long enough */
    double raw_max;
};

void rejections_add(struct rejections *rejections, struct sample sample);

/* "wrong checksum" */
const char *cause_words(enum sample_cause cause);

/* "wrong checksum (12), repeated counter (3)". The caller frees it. */
char *describe_causes(const struct rejections *rejections);

/* Adds the values seen, their likely cause and its cure. If other frames were valid the sensor may
 * well have failed, so then it speaks only of what is plainly the DBC file's fault. */
void explain_rejections(const struct rejections *rejections, const struct setup *setup,
                        enum input input, bool some_were_valid, GString *text);
