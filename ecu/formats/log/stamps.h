/* "candump -td" counts each time from the frame before, and "candump -tz" from the first frame.
 * Both print it as (000.000000), so only the run of the numbers tells them apart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    STAMPS_JUDGED = 200,
};

enum stamp_style {
    STAMPS_FROM_START,
    STAMPS_PERHAPS_FROM_START,
    STAMPS_ARE_GAPS,
};

/* Whether a log that starts with this line could be either. */
bool stamp_may_be_gap(const char *line);

/* `text` holds the lines after the first. */
enum stamp_style judge_stamps(int64_t first_us, const char *text);
