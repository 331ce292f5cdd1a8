/* Binds to the columns of a table of decoded values, in the place of DBC signals. */
#pragma once

#include "core/com/table.h"
#include "formats/log/tables/table_column.h"

/* The message in which the table's reader hands over that column's readings. */
struct com_message column_message(size_t column);
struct com_signal column_signal(size_t column);

/* `name` is the heading that the user gave, or "" to look for the input's own name. */
void column_choose(struct table_column *column, const struct input_info *input, const char *name);
