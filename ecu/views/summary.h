/* What a replay prints after its timeline. */
#pragma once

#include <stdio.h>

#include "replay/input_statistics.h"
#include "setup/setup.h"

struct summary {
    const struct setup *setup;
    const struct replay_statistics *statistics;
};

void print_summary(FILE *stream, const struct summary *summary);

/* One line: {"summary": {...}} */
void print_summary_json(FILE *stream, const struct summary *summary);

/* Whether the vehicle acts on an input that neither the log nor a constant gave. */
bool input_was_assumed(const struct summary *summary, enum input input);
