/* What a log shows of the signals that could feed the inputs, in constant memory.
 */
#pragma once

#include "formats/log/reader.h"
#include "setup/map/candidate.h"
#include "setup/map/traffic.h"

struct log_evidence {
    GArray
        *candidates[SOUGHT_FAN + 1]; /* of struct candidate, the best first once they are ranked */
    GPtrArray *samples;
    GPtrArray *columns; /* of a table: the signals that stand for them */
    size_t frames;
    struct traffic *traffic; /* if a caller gives it one, it is filled in, and freed with it */
};

/* The evidence starts as zeroes. A guess that cannot be bound is left out. */
void evidence_add(struct log_evidence *evidence, const struct profile *profile,
                  const struct dbc_set *dbcs, enum input input, struct guess guess);

/* The row of an input, or of SOUGHT_FAN. */
const struct input_info *sought_info(const struct profile *profile, enum input input);

/* Reads it to its end, and rates and ranks the candidates. */
bool evidence_read(struct log_evidence *evidence, struct log_reader *reader,
                   struct problem *problem);

/* For candidates that are rated already. */
void evidence_rank(struct log_evidence *evidence);
void evidence_free(struct log_evidence *evidence);

/* The best of the input's candidates that the log bears out, or NULL. */
const struct candidate *evidence_choice(const struct log_evidence *evidence, enum input input);

/* The best of those that are borne out too, and disagree with that choice; or NULL. */
const struct candidate *evidence_rival(const struct log_evidence *evidence, enum input input);
