/* The evidence of a table of values. Each likely column is read as a replay would read it, in a
 * pass of its own, so that one which cannot be read costs the others nothing. */
#pragma once

#include "formats/log/tables/table_column.h"
#include "setup/map/evidence.h"

/* `bound` has a column for each input: those that the user has named are its one candidate, and an
 * input with none is left out. `reader` has the log open, and unread. */
bool table_evidence_read(struct log_evidence *evidence, const struct profile *profile,
                         const struct table_column *bound, const struct log_request *log,
                         struct log_reader *reader, struct problem *problem);
