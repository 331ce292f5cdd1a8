/* Prints the signals of frames, as text, JSON or CSV. */
#pragma once

#include "formats/dbc/dbc.h"
#include "formats/log/common/entry.h"

enum print_style {
    PRINT_TEXT,
    PRINT_JSON,
    PRINT_CSV,
};

struct printer {
    enum print_style style;
    bool only_changes;
    GHashTable *chosen; /* a set of struct dbc_signal; NULL for all */
    bool has_printed;

    /* These start as zeroes. */
    GHashTable *rows;
    size_t cell_count;
    GString *line;
};

/* To standard output. */
void print_frame(struct printer *printer, const struct log_entry *entry,
                 const struct dbc_message *message);

void printer_clear(struct printer *printer);
