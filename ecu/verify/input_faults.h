/* The ways in which an input can fail, as moves. */
#pragma once

#include "verify/states.h"

enum failure {
    FAILURE_LOST,
    FAILURE_TOO_LOW,
    FAILURE_TOO_HIGH,
    FAILURE_MARKED, /* by a value that the DBC or the map calls invalid */
    FAILURE_BAD_CHECKSUM,
    FAILURE_STUCK_COUNTER,
    FAILURE_SHORT,
    FAILURE_KIND_COUNT,
};

/* For a check's name. */
const char *failure_word(enum failure failure);

/* Returns false if the input's signal or message cannot fail in that way. The move settles. */
bool failure_move(const struct axis *axis, enum input input, enum failure failure,
                  struct move *move);

/* A fault that spares the other inputs of its message, if there is one, and else its loss. */
bool mildest_failure_move(const struct axis *axis, enum input input, struct move *move);

/* Adds a move that ends the last one's fault, and settles. */
struct move *repair_input(struct experiment *experiment, const struct states *states,
                          enum input input);

/* The ECU never hears the input's message. */
void silence_from_launch(struct experiment *experiment, enum input input);
