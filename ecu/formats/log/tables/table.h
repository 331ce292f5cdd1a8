/* A table of decoded values, as OBD apps and tuning tools export it: one column a signal, or one
 * row a reading. Each reading comes out as a frame of its own, in the node's unit, so that a table
 * replays as any log does. */
#pragma once

#include "core/can/signal.h"
#include "formats/log/tables/table_column.h"
#include "formats/log/tables/table_layout.h"
#include "formats/log/text/format.h"
#include "formats/log/text/lines.h"

/* Such frames never reach a bus. The ID is this one plus the column's number. */
#define TABLE_FIRST_ID UINT32_C(0x1FFFFF00)
#define TABLE_VALUE ((struct signal_layout){.length_bits = 64, .type = SIGNAL_FLOAT, .factor = 1})

extern const struct line_format table_lines;

/* Makes the dialect a table's. */
void table_start(struct dialect *dialect, const struct table_layout *layout);

/* Once the columns are bound, and before the first line is read. */
bool table_prepare(struct dialect *dialect, struct lines *lines, struct problem *problem);
