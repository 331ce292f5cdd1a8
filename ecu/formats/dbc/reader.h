/* What the steps of reading one file share. Private to formats/dbc.
 *
 * reader.c reads the messages and their signals. annotations.c then reads the statements that refer
 * to them, in whichever order they stand, and layouts.c judges the result. */
#pragma once

#include "formats/dbc/dbc.h"
#include "formats/dbc/statement.h"

const char *keep_text(struct dbc *dbc, struct span text);

/* The first flaw of each thing is the one that is kept. */
void note_flaw(struct dbc *dbc, struct dbc_flaw *flaw, long line, const char *format, ...)
    PRINTF_LIKE(4);
void note_skipped(struct dbc *dbc, long line, const char *text);

/* From the number that the file knows a message by. Returns whether it is a 29-bit one. */
bool split_id(uint64_t number, uint32_t *id);

void read_annotations(struct dbc *dbc, const struct statement *statements, size_t count);
void settle_layouts(struct dbc *dbc, struct dbc_message *message);
