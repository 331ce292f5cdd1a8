/* Reads a DBC file: first its messages and their signals, then the annotations that refer to them,
 * in whichever order they stand. Last, it judges the layouts. */
#pragma once

#include "formats/dbc/dbc.h"

/* `text` is from base/file.h. It fails only over a limit, or if this is no DBC file at all.
 * Free the result after a problem too. */
bool dbc_parse(const char *file_name, const char *text, struct dbc *dbc, struct problem *problem);
