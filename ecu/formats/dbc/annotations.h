/* Reads the statements that add to a message or a signal: attributes, value tables, float types
 * and extended multiplexing. Private to formats/dbc. */
#pragma once

#include "formats/dbc/dbc.h"
#include "formats/dbc/lexer.h"

void read_annotations(struct dbc *dbc, const struct statement *statements, size_t count);
