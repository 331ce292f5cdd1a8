/* The values that the message table's signals carry. An input's slot is its own number. */
#pragma once

#include "core/com/table.h"
#include "core/control/input.h"
#include "core/control/output.h"

enum {
    SLOT_FIRST_OUTPUT = INPUTS_MAX,
    SLOT_FIRST_FREE = SLOT_FIRST_OUTPUT + OUTPUTS_MAX,
};

_Static_assert((int)SLOT_FIRST_FREE <= (int)SLOTS_MAX, "every input and output has a slot");

static inline uint8_t output_slot(size_t output)
{
    return (uint8_t)(SLOT_FIRST_OUTPUT + output);
}

/* The row on which the node receives the input; NULLs if there is none. */
static inline struct table_row input_row(const struct message_table *table, size_t input)
{
    return table_find(table, SENT_BY_RESTBUS, input);
}
