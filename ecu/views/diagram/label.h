/* The text beside a part's symbol: its name, then a note on what works it, broken into lines. */
#pragma once

#include <glib.h>

#include "setup/setup.h"

enum {
    LABEL_LINE_PX = 13,
};

struct label {
    GPtrArray *lines;
    size_t name_lines; /* the rest are the note */
    int width_px;
};

/* The caller unrefs its lines. */
struct label label_of(const struct setup *setup, size_t index);

/* At least what any common sans-serif font needs. */
int text_width_px(const char *text, int font_px);
