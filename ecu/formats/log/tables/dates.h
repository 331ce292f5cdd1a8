/* The date beside a time of day. "01/02/03" can be read in three ways, and all are given. */
#pragma once

#include <stdint.h>

enum date_order {
    DAY_FIRST,
    MONTH_FIRST,
    YEAR_FIRST,
    DATE_ORDER_COUNT,
};

struct date {
    unsigned orders;                /* one bit for each in which it is a date; 0 for none */
    int64_t days[DATE_ORDER_COUNT]; /* since 1970 */
    int64_t zone_s;                 /* ahead of UTC; 0 if it does not say */
};

/* `text` is a cell_clock's date. */
struct date date_of(const char *text);
