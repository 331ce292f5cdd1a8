/* What all checks of one ECU share. Its numbers are measured first, and our node is then fitted
 * with them, so that one wrong number fails one check, and an assumed one fails none. */
#pragma once

#include "verify/check.h"
#include "verify/states.h"

/* A failsafe that has not come after this long is missing. */
#define FAILSAFE_LIMIT_US (30 * US_PER_S)

/* An ECU that follows within this time is slow, and not deaf. */
#define SLOW_REACTION_US (3 * US_PER_S)

struct inquiry {
    const struct vehicle *vehicle;
    const struct profile *profile;
    bool is_exact;
    bool is_on_bus; /* time is dear, and the ECU cannot be started afresh */
    unsigned drive_count;
    uint32_t seed;

    struct access access;
    struct model *model;
    struct player player;
    struct block nominal; /* the profile's */
    struct block fitted;  /* with the ECU's own numbers, as far as they are known */
    struct states states; /* for that block */
};

/* The verdict for something that is not as in the profile, where no manual says that it must be. */
static inline enum check_verdict inquiry_differs(const struct inquiry *inquiry)
{
    return inquiry->is_exact ? CHECK_FAIL : CHECK_DIFFERS;
}

/* Adds a check that inquiry_judge will judge, unless the caller names another. Takes the texts. */
struct check *plan_check(GPtrArray *checks, char *name, char *expected);

/* Takes the experiment, and returns it. */
struct experiment *plan_run(struct check *check, struct experiment *experiment);

/* A settled copy. On a bus it is hurried: it gives the ECU a few seconds to notice a fault, which
 * is enough for most, and only a difference in it needs the full time. */
struct experiment *inquiry_first_try(struct inquiry *inquiry, const struct block *block,
                                     const struct experiment *experiment);

/* Gives the check a verdict from its planned experiments, unless the player stops first. */
void inquiry_judge(struct inquiry *inquiry, struct check *check);

/* Plays the experiment. If a program died in it, that fails the check. Returns NULL then, and once
 * the player has stopped. */
const struct run *inquiry_play(struct inquiry *inquiry, struct check *check,
                               const struct experiment *experiment);

/* The same for one of its planned experiments, which is then as it was played. */
const struct run *inquiry_play_planned(struct inquiry *inquiry, struct check *check, size_t place);

struct difference inquiry_difference(struct inquiry *inquiry, const struct block *block,
                                     const struct experiment *experiment, const struct run *run);

/* "Relay1 = off, not on, 0.4 s after VehicleSpeed = 62 km/h, with CoolantTemp = 111 degC". The
 * caller frees both. */
char *describe_difference(const struct inquiry *inquiry, const struct experiment *experiment,
                          const struct difference *difference);

/* The same from "0.4 s after" on. */
char *describe_moment(const struct inquiry *inquiry, const struct experiment *experiment,
                      int64_t time_us);
