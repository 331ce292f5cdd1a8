/* Plays experiments on the ECU, each on a fresh bench, and notes what its frames show. */
#pragma once

#include "scenario/rig.h"
#include "verify/frame_audit.h"
#include "verify/response.h"

/* The run in which the audit first found a fault of one kind in one message. */
struct audit_witness {
    struct experiment *experiments[ASPECT_COUNT];
};

struct player {
    const struct access *access;
    const struct setup *setup; /* the ECU's */
    struct rig *rig;
    struct frame_audit audit;
    struct audit_witness *witnesses; /* for each of its messages */
    GHashTable *responses;           /* by experiment_key: nothing is played twice */
    gauge_set heard;
    int64_t played_us;
    size_t run_count;
    int64_t late_us; /* how far we trailed the real clock in the last run */

    /* An ECU on a bus keeps running, so each run first waits this long at most for its fan to show
     * what `resting` ends with. */
    struct response *resting; /* the player frees it */
    int64_t rest_wait_us;

    /* Once one of these is set, nothing more is played. */
    bool interrupted;
    bool broken;
    struct problem problem;
};

void player_open(struct player *player, const struct access *access, const struct setup *setup,
                 struct rig *rig);
void player_close(struct player *player);

static inline bool player_has_stopped(const struct player *player)
{
    return player->interrupted || player->broken;
}

struct run {
    struct response *response;
    char *halt; /* how a program died; NULL if all lived to the end */
    int64_t halted_us;
    char *printed; /* its programs' last lines */
};

/* The player keeps the run. Returns NULL once it has stopped. */
const struct run *player_play(struct player *player, const struct experiment *experiment);
