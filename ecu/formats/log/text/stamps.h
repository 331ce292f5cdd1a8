/* "candump -td" counts each time from the frame before, and "candump -tz" from the first frame.
 * Both print it as (000.000000), so only the run of the numbers tells them apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STAMPS_JUDGED = 200,
};

enum stamp_style {
    STAMPS_FROM_START,
    STAMPS_PERHAPS_FROM_START,
    STAMPS_ARE_GAPS,
};

/* How each stamp compares with the one before. */
struct trend {
    int64_t last_us;
    size_t rises;
    size_t falls;
    size_t repeats;
    size_t zeroes;
};

void trend_add(struct trend *trend, int64_t stamp_us);

/* As gaps between frames do not, unless by a chance of one in many hundreds. */
bool only_rises(const struct trend *trend);

/* Whether a log that starts with this line could be either. */
bool stamp_may_be_gap(const char *line);

/* `text` holds the lines after the first. */
enum stamp_style judge_stamps(int64_t first_us, const char *text);
