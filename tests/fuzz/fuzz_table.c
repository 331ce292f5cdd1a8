/* A table of decoded values, with every input looking for its own column. */
#include "log_file.h"
#include "setup/map/table_columns.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct table_column columns[TABLE_COLUMN_COUNT];

    for (size_t input = 0; input < builtin_input_count; input++) {
        column_choose(&columns[input], &builtin_inputs[input], "");
    }
    columns[INPUT_VEHICLE_SPEED].is_needed = size % 4 == 0;
    return fuzz_file_with(columns, "", data, size);
}
