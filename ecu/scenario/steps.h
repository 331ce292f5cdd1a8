/* Reads a scenario's steps, one line at a time and in order. */
#pragma once

#include "core/node/node.h"
#include "scenario/conditions.h"

struct step_reader {
    struct reading_context context;
    struct tx_scheduler restbus; /* never polled: it shows what the steps so far leave being sent */
};

void step_reader_start(struct step_reader *reader, const struct setup *setup, bool on_bus);

/* Returns NULL after a problem. */
struct step *step_read(struct step_reader *reader, struct lexer *lexer);
