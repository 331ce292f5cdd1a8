/* Our own node as the model of a correct ECU. It plays an experiment with any block of
 * calibrations, in a loop of its own, since a search plays thousands. */
#pragma once

#include "verify/response.h"

/* A block of calibrations that can be copied by assignment. */
struct block {
    double values[CALIBRATIONS_MAX];
};

struct block block_of(const struct profile *profile);

/* The access must outlive it. */
struct model *model_new(const struct access *access);
void model_free(struct model *model);

/* The caller frees the response. */
struct response *model_play(struct model *model, const struct block *block,
                            const struct experiment *experiment);

/* The same with every frame sent, for a view of the run. */
void model_show(struct model *model, const struct block *block, const struct experiment *experiment,
                struct node_observer observer);

/* Gives each move that settles the time that our node needs to come to rest, then a pulse, and then
 * `patience_us`. A move never gets shorter by it. */
void model_settle(struct model *model, const struct block *block, struct experiment *experiment,
                  int64_t patience_us);
