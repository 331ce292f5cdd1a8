#include "formats/log/tables/table_time.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

/* Unix time has had this many milliseconds since 1973, and will not have as many seconds. */
#define UNIX_MS_FIRST 1e11

static void guess_unit(struct table_time *time, double first)
{
    time->unit_s = first >= UNIX_MS_FIRST ? 0.001 : 1;
    log_warn(time->reading,
             "its time has no unit, and is taken as %s; if it is not, add --time-unit",
             time->unit_s == 1 ? "seconds" : "milliseconds");
}

/* Dates are only compared, so it does not matter whether the day or the month comes first. */
static double clock_seconds(struct table_time *time, const struct cell_clock *clock)
{
    struct looping_clock *looping = &time->looping_clock;
    int64_t turns_us = looping->turns_us;
    bool new_date = time->started && strcmp(clock->date, time->last.date) != 0;

    looping->period_us = llround(clock->period_s * US_PER_S);
    looping->slack_us = looping->period_us / 2;

    int64_t time_us = looping_clock_time(looping, llround(clock->seconds * US_PER_S));

    if (new_date && looping->turns_us == turns_us) {
        log_warn(time->reading, "line %ld has a new date, which is taken as the next day",
                 time->reading->position.line);
        looping->turns_us += looping->period_us;
        time_us += looping->period_us;
    }
    time->last = *clock;
    time->reading->position.clock_period_us = looping->period_us;
    return in_seconds(time_us);
}

const char *table_time_read(struct table_time *time, const char *cell, int64_t *time_us)
{
    struct cell_number number;
    struct cell_clock clock;
    struct problem ignored;
    struct unit unit;
    bool is_clock = strchr(cell, ':') != NULL;
    double seconds;

    if (time->started && is_clock != time->is_clock) {
        return "its time is not of the same kind as in the rows above";
    }
    if (is_clock) {
        if (!cell_clock(cell, &clock)) {
            return "its time must show seconds, as in 14:07:52 (a spreadsheet may have hidden "
                   "them)";
        }
        seconds = clock_seconds(time, &clock);
    } else if (!cell_number(cell, time->decimal_mark, &number) || number.doubtful == ',' ||
               (*number.unit != '\0' &&
                !parse_unit(number.unit, QUANTITY_SECONDS, &unit, &ignored))) {
        return "its time must be a plain number, a time of day, or a date and time (--time COLUMN "
               "names another column)";
    } else {
        if (*number.unit == '\0' && time->unit_s == 0) {
            guess_unit(time, number.value);
        }
        seconds = number.value * (*number.unit != '\0' ? unit.factor : time->unit_s);
    }
    if (fabs(seconds) * US_PER_S > (double)LOG_TIME_US_MAX) {
        return "its time is too large; --time-unit names its unit";
    }
    time->started = true;
    time->is_clock = is_clock;
    *time_us = llround(seconds * US_PER_S);
    return NULL;
}
