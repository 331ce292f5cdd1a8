#include "setup/map/table_columns.h"

#include <math.h>

#include "formats/log/tables/table.h"

struct com_message column_message(size_t column)
{
    uint32_t id = TABLE_FIRST_ID + (uint32_t)column;

    return (struct com_message){
        .name = "",
        .transmitter = SENT_BY_RESTBUS,
        .protection = &no_protection,
        .filter = id_filter_exact(id, true),
        .start = {.id = id, .extended = true, .length = FRAME_CLASSIC_BYTES}};
}

struct com_signal column_signal(size_t column)
{
    return (struct com_signal){.slot = (uint8_t)column,
                               .has_idle = true,
                               .layout = TABLE_VALUE,
                               .min = -INFINITY,
                               .max = INFINITY};
}

void column_choose(struct table_column *column, const struct input_info *input, const char *name)
{
    column->input = input;
    column->is_needed = *name != '\0';
    g_strlcpy(column->name, *name != '\0' ? name : input->name, sizeof column->name);
}
