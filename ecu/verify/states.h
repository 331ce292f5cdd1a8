/* The states of the car that experiments visit. A profile's thresholds cut each input's range into
 * regions, and one value stands for each region. */
#pragma once

#include "verify/model.h"

#define USUAL_BOOT_US (3 * US_PER_S)

enum {
    REGIONS_MAX = 2 * PROFILE_SWITCHES_MAX + AFTER_RUN_LINES_MAX + 4,
};

struct regions {
    double cuts[REGIONS_MAX]; /* rising */
    size_t cut_count;
    double values[REGIONS_MAX + 1]; /* one in each region but the resting value's */
    size_t count;
    int64_t delay_us; /* the longest that one of its switches takes to set */
};

struct state {
    double values[INPUTS_MAX];
    size_t change_count; /* of inputs that are not at rest */
    /* What our node has come to, on the way from rest. */
    flag_set flags;
    bool sets_code;
    int32_t readings[CHANNEL_COUNT];
};

struct states {
    const struct access *access;
    double rest[INPUTS_MAX]; /* a cold engine that idles, in a car that stands */
    int64_t boot_us;         /* the fan is not judged for this long after launch and key-on */
    int64_t launch_us;       /* by then the monitors run too */
    struct regions regions[INPUTS_MAX];
    GArray *all; /* of struct state: rest, then those with one change, and so on */
};

void states_open(struct states *states, const struct access *access);
void states_close(struct states *states);

/* Works them out anew, from `rest` and this block. */
void states_find(struct states *states, struct model *model, const struct block *block);

static inline const struct state *state_at(const struct states *states, size_t place)
{
    return &g_array_index(states->all, struct state, place);
}

/* Whether a fan gauge reads otherwise than at rest. */
bool state_shows(const struct states *states, const struct state *state);

/* How many of the input's cuts are below the value. */
size_t region_of(const struct regions *regions, double value);

/* The values that every ECU takes for valid and ordinary, whatever its own limits. */
struct usual_range {
    double min;
    double max;
};

struct usual_range usual_range_of(const struct states *states, enum input input);

/* A new experiment on the fan's gauges, which launches the ECU at rest and waits for its monitors.
 */
struct experiment *states_launch(const struct states *states);

/* Adds a move for each input that is not yet as in the state, the key first. */
void states_go_to(const struct states *states, struct experiment *experiment,
                  const struct state *state);

/* The same in a new experiment. In the second, the last input is there for only a pulse. */
struct experiment *states_reach(const struct states *states, const struct state *state);
struct experiment *states_touch(const struct states *states, const struct state *state);

static inline void states_go_to_rest(const struct states *states, struct experiment *experiment)
{
    states_go_to(states, experiment, state_at(states, 0));
}

bool states_have_key(const struct states *states, enum ignition position);

/* Turns the key, with which the engine stops or starts. The move settles. */
struct move *states_turn_key(const struct states *states, struct experiment *experiment,
                             enum ignition position);

/* Lets the engine run for as long as an after-run asks. */
void states_warm_up(const struct states *states, struct experiment *experiment,
                    const struct block *block);
