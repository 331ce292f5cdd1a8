/* Holds a step's expectations against the ECU, letting time pass as they need.
 * Nothing is judged on evidence from before it could have shown, and silence never passes. */
#pragma once

#include "bench/bench.h"

struct mismatch {
    const char *expected; /* the step's own text */
    char *actual;         /* the caller frees it */
    int64_t time_us;
    bool may_be_jitter; /* on a real bus, so near the end of a time that a tolerance might help */
};

struct verdict {
    struct bench *bench;
    int64_t acted_us; /* when a step last did something to the ECU */
    int64_t timed_us; /* when a step that takes time last ended */
    struct mismatch mismatch;
};

/* Each returns false with a mismatch, or once the bench is halted. The first holds from now until
 * just before `end_us`; if that is now, it looks once. Both allow for the lineup's tolerance. */
bool verdict_throughout(struct verdict *verdict, const struct step *step, int64_t end_us);
bool verdict_within(struct verdict *verdict, const struct step *step);

/* For a request that has just been made. */
bool verdict_reply(struct verdict *verdict, const struct query *query);
