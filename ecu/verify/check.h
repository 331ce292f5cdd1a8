/* One line of the result: what the profile asks of the ECU, and what the ECU did. */
#pragma once

#include "verify/model.h"
#include "verify/player.h"

/* From the best to the worst. */
enum check_verdict {
    CHECK_SKIPPED,
    CHECK_PASS,
    CHECK_DIFFERS, /* in what no manual gives */
    CHECK_FAIL,
    CHECK_VERDICT_COUNT,
};

/* A run that bears the verdict out, and the calibrations that it was held against. */
struct exhibit {
    struct experiment *experiment;
    struct block block;
    const struct run *run;
};

struct inquiry;

struct check {
    char *name;
    char *expected;
    char *measured; /* or why it was skipped */
    double value;   /* of a calibration, in the node's unit; NAN if none was measured */
    enum check_verdict verdict;
    bool is_blocked; /* skipped, because of what the ECU did */
    int64_t took_us;

    /* A check that is no number's is planned first, and judged if it is wanted. */
    GPtrArray *planned; /* of experiments */
    void (*judge)(struct inquiry *inquiry, struct check *check);
    size_t subject; /* for that call: a code, or a message and its aspect; a number's rank */

    GPtrArray *exhibits; /* of a failure, only the one that shows it */
    bool is_shrunk;      /* that one is short enough to print */
    /* What a scenario is to expect in place of the gauges; may be NULL. */
    char *condition;
    bool is_final_condition; /* it holds at the end, and not all the way */
};

/* Both take the texts. */
struct check *check_new(char *name, char *expected);
void check_conclude(struct check *check, enum check_verdict verdict, char *measured);

void check_free(void *check);

void check_add_exhibit(struct check *check, const struct experiment *experiment,
                       const struct block *block, const struct run *run);

/* "pass", "fail", "differs" or "skipped". */
const char *check_verdict_word(enum check_verdict verdict);
