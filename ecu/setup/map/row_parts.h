/* The ranges, multiplexors and translations that rows point to. Equal parts are stored once and
 * last as long as the program, as interned strings do, so a row can be copied and dropped freely.
 */
#pragma once

#include "core/com/protection.h"
#include "setup/map/raw_values.h"

/* What the signal can hold of these numbers. */
struct raw_ranges intern_ranges(const struct signal_layout *layout,
                                const struct number_ranges *numbers);

/* NULL for a count of 0. */
const struct signal_test *intern_tests(const struct signal_test *tests, size_t count);

/* A message points to these parts of it in the same way. */
const struct com_signal *intern_rows(const struct com_signal *rows, size_t count);
const struct protection *intern_protection(const struct protection *protection);

void row_set_translations(struct com_signal *row, const struct translation *translations,
                          size_t count);
