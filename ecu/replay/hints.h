/* Tells a lost input that looks like the logger's doing from one that the car lost. */
#pragma once

#include "replay/input_statistics.h"

/* Each names a code, its likely cause, and the option that would avoid it. */
struct hints {
    char texts[WATCHED_INPUT_COUNT][400];
    size_t count;
};

struct hints hints_from(const struct replay_statistics *statistics);
