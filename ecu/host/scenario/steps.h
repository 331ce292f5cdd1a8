/* Reads a scenario's steps, one line at a time and in order. */
#pragma once

#include "host/scenario/conditions.h"
#include "host/sim/sender.h"

struct step_reader {
    struct reading_context context;
    struct sender sender; /* never polled: it shows what the steps so far leave being sent */
};

void step_reader_start(struct step_reader *reader, const struct setup *setup, bool on_bus);

/* The step starts from all zeroes. Free it after a problem too. */
bool step_read(struct step_reader *reader, struct phrase *phrase, struct step *step);
void step_free(struct step *step);
