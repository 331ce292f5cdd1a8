/* The symbols, as SVG around the origin. A part's terminals lie straight above and below it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/wiring/circuit.h"

enum {
    SYMBOL_HALF_WIDTH_PX = 16,
    SYMBOL_HALF_HEIGHT_PX = 19,
    MARK_HEIGHT_PX = 16,
    PIN_LABEL_PX = 54,
};

void print_symbol(FILE *stream, const struct part *part);

/* The battery's stands on the point, and the ground's hangs from it. */
void print_mark(FILE *stream, size_t net, int x, int y);

/* A tap on a wire, where the ECU senses its voltage. */
void print_pin(FILE *stream, int x, int y);
