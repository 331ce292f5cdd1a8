/* The file of steps that bench/recorder.h writes beside a recording, read and checked. */
#pragma once

#include "bench/step.h"
#include "setup/setup.h"

struct timed_step {
    int64_t log_us;
    unsigned long frames_before; /* of those that have this very time */
    const struct step *step;
};

/* All zeroes where a log has no such file. */
struct recorded_steps {
    char *path;
    int64_t start_log_us;
    bool starts_silent;    /* the node may have sent nothing at first, so the log may start later */
    unsigned sensors;      /* a bit for each input that the steps feed, and not the frames */
    GByteArray *memory;    /* an image that decodes; NULL for none */
    GArray *faults;        /* of struct fault: those at launch */
    GArray *timed;         /* of struct timed_step, in order */
    GHashTable *different; /* owns each step once, however often it comes */
};

/* NULL if the log has none. The caller frees it. */
char *recorded_steps_path(const char *log_path);

/* Reads the file beside that log, if there is one, and says so. Clear it after a problem too. */
bool recorded_steps_load(const char *log_path, const struct setup *setup,
                         struct recorded_steps *steps, struct problem *problem);
void recorded_steps_clear(struct recorded_steps *steps);

/* The setup's, and the recording's for every other target. */
struct fault_list recorded_launch_faults(const struct recorded_steps *steps);
