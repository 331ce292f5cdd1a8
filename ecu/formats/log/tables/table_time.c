#include "formats/log/tables/table_time.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "base/wording.h"

#define HOUR_US (3600 * US_PER_S)
#define DAY_US (24 * HOUR_US)
#define DAY_S 86400.0

/* Rows that are no further apart belong to one drive. */
#define RUNS_ON_US (900 * US_PER_S)

/* Unix time has had this many milliseconds since 1973, and will not have as many seconds. */
#define UNIX_MS_FIRST 1e11

/* A spreadsheet counts days from 1900. These are the years 1982 to 2091. */
#define SERIAL_DAY_FIRST 30000
#define SERIAL_DAY_LAST 70000

enum {
    WARNINGS_MAX = 10,
    TELLING_STEPS = 5,
};

void table_time_choose(struct table_time *time, struct log_reading *reading,
                       const struct table_rows *rows, size_t column)
{
    g_auto(heading) parts = heading_of(cell_at(rows->headings, column));
    size_t date_column = column_headed(rows->headings, "date|datum");
    struct problem ignored;
    struct unit unit;

    time->reading = reading;
    time->column = column;
    time->date_column =
        date_column < rows->headings->len && date_column != column ? date_column : NO_COLUMN;
    time->decimal_mark = rows->layout.decimal_mark;
    if (reading->request.time_unit_ns != 0) {
        time->unit_s = (double)reading->request.time_unit_ns / NS_PER_S;
    } else if (parse_unit(cell_at(rows->units, column), QUANTITY_SECONDS, &unit, &ignored) ||
               parse_unit(parts.unit, QUANTITY_SECONDS, &unit, &ignored) ||
               parse_unit(parts.name, QUANTITY_SECONDS, &unit, &ignored)) {
        time->unit_s = unit.factor;
    }
}

static void take_unit(struct table_time *time, double unit_s, const char *name)
{
    time->unit_s = unit_s;
    log_warn(time->reading,
             "its time has no unit, and is taken as %s; if it is not, add --time-unit", name);
}

static void guess_unit(struct table_time *time, double first)
{
    static const char *const names[] = {"seconds", "milliseconds", "microseconds", "nanoseconds"};
    size_t thousands = 0;

    while (thousands + 1 < G_N_ELEMENTS(names) &&
           first >= UNIX_MS_FIRST * pow(1000, (double)thousands)) {
        thousands++;
    }
    time->guessed_unit = thousands == 0;
    take_unit(time, 1 / pow(1000, (double)thousands), names[thousands]);
}

bool table_time_settle_unit(struct table_time *time, double first, double step, size_t step_count,
                            struct problem *problem)
{
    /* The fastest loggers count whole milliseconds, and the slowest whole minutes. */
    bool is_too_fast = step < 0.0005 || (step < 0.01 && fabs(remainder(step, 0.001)) > 2e-6);
    bool is_too_slow =
        step_count >= TELLING_STEPS &&
        (step > in_seconds(RUNS_ON_US) || (step >= 95 && fabs(remainder(step, 60)) > 2));

    if (is_too_fast && first >= SERIAL_DAY_FIRST && first < SERIAL_DAY_LAST) {
        take_unit(time, DAY_S, "days, as a spreadsheet counts them");
    } else if (step < 0.0005 && first >= 0.01 && first < 1) {
        return fail(problem,
                    "its time has no unit, and rises by only %g a row; add --time-unit d "
                    "if it is a spreadsheet's fraction of a day, or --time-unit s",
                    step);
    } else if (is_too_slow && step < 10000) {
        take_unit(time, 0.001, "milliseconds, since in seconds its rows would be minutes apart");
    } else if (is_too_slow) {
        return fail(problem,
                    "its time has no unit, and rises by %g a row, which is too much for seconds; "
                    "add --time-unit ms, or us",
                    step);
    }
    return true;
}

static bool is_doubtful(const struct date *date)
{
    return (date->orders & (date->orders - 1)) != 0;
}

static void take_first_date(struct table_time *time, const struct cell_clock *clock)
{
    const struct date *date = &time->date;
    bool is_american = clock->has_half_day && (date->orders & 1U << MONTH_FIRST) != 0;

    if (date->orders != 0) {
        time->day_us =
            date->days[is_american ? MONTH_FIRST : g_bit_nth_lsf(date->orders, -1)] * DAY_US -
            date->zone_s * US_PER_S;
    }
}

/* Of the orders in which both are dates, a log takes the one that runs on soonest. */
static int64_t days_between(const struct date *before, const struct date *date, bool *is_certain)
{
    unsigned orders = before->orders & date->orders;
    int64_t best = 0;

    *is_certain = orders != 0;
    for (int order = -1, count = 0; (order = g_bit_nth_lsf(orders, order)) >= 0; count++) {
        int64_t days = date->days[order] - before->days[order];

        *is_certain &= count == 0 || days == best;
        if (count == 0 || (best < 0 ? days > best : days >= 0 && days < best)) {
            best = days;
        }
    }
    return orders != 0 ? best : 1;
}

static void take_new_date(struct table_time *time, const struct date *before, int64_t clock_us)
{
    struct date *date = &time->date;
    bool is_certain;
    int64_t days = days_between(before, date, &is_certain);

    time->day_us += days * DAY_US - (date->zone_s - before->zone_s) * US_PER_S;
    time->day_us = CLAMP(time->day_us, -LOG_TIME_US_MAX / 2, LOG_TIME_US_MAX / 2);
    date->orders &= (before->orders & date->orders) != 0 ? before->orders : ~0U;
    time->time_of_day = (struct looping_clock){0};
    if (llabs(time->day_us + clock_us - time->last_us) > RUNS_ON_US &&
        time->warnings++ < WARNINGS_MAX) {
        log_warn(time->reading, "line %ld has a new date, %s %ld day%s %s",
                 time->reading->position.line,
                 is_certain ? "which is" : "which can be read in several ways, and is taken as",
                 labs((long)days), plural(labs((long)days)), days < 0 ? "earlier" : "later");
    }
}

/* Without AM or PM, a clock of twelve hours shows itself by going from 12:59 to 1:00. */
static void pass_one_o_clock(struct table_time *time, int64_t clock_us)
{
    int64_t last_us = time->time_of_day.last_us;

    if (last_us < 13 * HOUR_US && clock_us >= HOUR_US &&
        turns_to_reach_us(last_us, clock_us, DAY_US / 2, RUNS_ON_US) > 0) {
        time->day_us += DAY_US / 2;
        if (time->warnings++ < WARNINGS_MAX) {
            log_warn(time->reading, "at line %ld its clock is taken to be one of twelve hours",
                     time->reading->position.line);
        }
    }
}

static int64_t clock_time_us(struct table_time *time, const struct cell_clock *clock)
{
    int64_t clock_us = llround(clock->seconds * US_PER_S);
    int64_t period_us = llround(clock->period_s * US_PER_S);

    if (!time->started || strcmp(clock->date, time->date_text) != 0) {
        struct date before = time->date;

        time->date = date_of(clock->date);
        g_strlcpy(time->date_text, clock->date, sizeof time->date_text);
        if (time->started) {
            take_new_date(time, &before, clock_us);
        } else {
            take_first_date(time, clock);
        }
    }
    pass_one_o_clock(time, clock_us);
    time->time_of_day.period_us = period_us;
    time->time_of_day.slack_us = period_us / 2;
    time->reading->position.clock_period_us =
        time->date.orders == 0 || is_doubtful(&time->date) ? period_us : 0;
    return time->day_us + looping_clock_time(&time->time_of_day, clock_us);
}

static const char *read_clock(struct table_time *time, const GPtrArray *cells, int64_t *time_us)
{
    const char *date = cell_at(cells, time->date_column);
    struct cell_clock clock;

    if (!cell_clock(cell_at(cells, time->column), &clock)) {
        return "its time must show seconds, as in 14:07:52 (a spreadsheet may have hidden them)";
    }
    if (time->date_column != NO_COLUMN && strcmp(clock.date, "|") == 0 &&
        strchr(date, ':') == NULL) {
        g_strlcpy(clock.date, cell_is_blank(date) ? time->date_text : date, sizeof clock.date);
    }
    *time_us = clock_time_us(time, &clock);
    return NULL;
}

static const char *read_number(struct table_time *time, const char *cell, int64_t *time_us)
{
    struct cell_number number;
    struct problem ignored;
    struct unit unit;

    if (!cell_number(cell, time->decimal_mark, &number) || number.doubtful == ',' ||
        (*number.unit != '\0' && !parse_unit(number.unit, QUANTITY_SECONDS, &unit, &ignored))) {
        return "its time must be a plain number, a time of day, or a date and time (--time COLUMN "
               "names another column)";
    }
    if (*number.unit == '\0' && time->unit_s == 0) {
        guess_unit(time, number.value);
    }
    double seconds = number.value * (*number.unit != '\0' ? unit.factor : time->unit_s);

    if (fabs(seconds) * US_PER_S > (double)LOG_TIME_US_MAX) {
        return "its time is too large; --time-unit names its unit";
    }
    *time_us = llround(seconds * US_PER_S);
    return NULL;
}

const char *table_time_read(struct table_time *time, const GPtrArray *cells, int64_t *time_us)
{
    const char *cell = cell_at(cells, time->column);
    bool is_clock = strchr(cell, ':') != NULL;

    if (time->started && is_clock != time->is_clock) {
        return "its time is not of the same kind as in the rows above";
    }
    const char *flaw =
        is_clock ? read_clock(time, cells, time_us) : read_number(time, cell, time_us);

    if (flaw == NULL) {
        time->started = true;
        time->is_clock = is_clock;
        time->last_us = *time_us;
    }
    return flaw;
}
