/* An experiment is what we do to a fresh ECU: it starts with some inputs, and then each move
 * changes one of them. It says nothing of the result, which comes from playing it on our node. */
#pragma once

#include <math.h>

#include "verify/access.h"

/* What a difference during a move means. */
enum rigour {
    RIGOUR_STRICT,
    RIGOUR_RANGE_END, /* the ECU's own valid range may end sooner, so a failsafe only differs */
    RIGOUR_ASSUMED,   /* no manual says what must happen, so anything only differs */
};

struct move {
    enum input input;    /* INPUTS_MAX if it only lets time pass */
    double value;        /* NAN to leave it */
    enum tx_fault fault; /* of the input's message; with no value, a healthy one is a repair */
    int64_t lasts_us;
    bool settles;     /* model_settle will make it last until our node's timers have run out */
    int64_t grace_us; /* it is judged only after this */
    enum rigour rigour;
};

static inline bool move_sets_fault(const struct move *move)
{
    return move->input != INPUTS_MAX && (move->fault != TX_HEALTHY || isnan(move->value));
}

struct experiment {
    double start[INPUTS_MAX]; /* NAN for an input that is not sent */
    GArray *moves;            /* the first is the launch */
    gauge_set gauges;         /* those that are judged */
};

struct experiment *experiment_new(const double start[INPUTS_MAX], gauge_set gauges);
struct experiment *experiment_copy(const struct experiment *experiment);

/* Takes NULL too. */
void experiment_free(struct experiment *experiment);

typedef struct experiment owned_experiment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_experiment, experiment_free)

/* An array that frees its experiments. */
GPtrArray *experiment_list_new(void);

static inline struct move *move_at(const struct experiment *experiment, size_t place)
{
    return &g_array_index(experiment->moves, struct move, place);
}

static inline struct move *last_move(const struct experiment *experiment)
{
    return move_at(experiment, experiment->moves->len - 1);
}

/* Each returns the new move, which is good until the next one. The second kind settles. */
struct move *experiment_add(struct experiment *experiment, struct move move);
struct move *experiment_set(struct experiment *experiment, enum input input, double value);
struct move *experiment_set_for(struct experiment *experiment, enum input input, double value,
                                int64_t lasts_us);
struct move *experiment_wait(struct experiment *experiment, int64_t lasts_us);

/* When that move begins; with the number of moves, when the last one ends. */
int64_t move_start_us(const struct experiment *experiment, size_t place);

static inline int64_t experiment_length_us(const struct experiment *experiment)
{
    return move_start_us(experiment, experiment->moves->len);
}

/* The input's value and its message's fault, after that many moves. */
struct move experiment_input_after(const struct experiment *experiment, enum input input,
                                   size_t move_count);

static inline double experiment_last_value(const struct experiment *experiment, enum input input)
{
    return experiment_input_after(experiment, input, experiment->moves->len).value;
}

/* Whether the key is off after that many moves. */
bool experiment_key_is_off(const struct experiment *experiment, size_t move_count);

/* An ECU on a bus is running already, so it cannot be given a fault from its launch on. */
bool experiment_needs_launch(const struct experiment *experiment);

/* Equal for experiments that are played alike. The caller frees it. */
char *experiment_key(const struct experiment *experiment);
