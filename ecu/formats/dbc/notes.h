/* Keeps texts, IDs and flaws in a file that is being read. Private to formats/dbc. */
#pragma once

#include "formats/dbc/dbc.h"
#include "formats/dbc/lexer.h"

const char *keep_text(struct dbc *dbc, struct span text);

/* The first flaw of each thing is the one that is kept. */
void note_flaw(struct dbc *dbc, struct dbc_flaw *flaw, long line, const char *format, ...)
    PRINTF_LIKE(4);
void note_skipped(struct dbc *dbc, long line, const char *text);

/* From the number that the file knows a message by. Returns whether it is a 29-bit one. */
bool split_id(uint64_t number, uint32_t *id);
