#include "formats/log/text/stamps.h"

#include "formats/log/text/scan.h"

enum {
    /* Nine random gaps come in rising order once in 362,880 logs. */
    CONVINCING_RISES = 9,
    TELLING_RISES = 6,
};

bool stamp_may_be_gap(const char *line)
{
    const char *at = skip_blanks(line);
    uint64_t seconds;

    return take_character(&at, '(') && take_decimal(&at, &seconds) == 3 && seconds < 100;
}

/* Moves to the end of the next line that has one. */
static bool find_stamp(const char **at, int64_t *stamp_us)
{
    for (const char *next = strchr(*at, '('); next != NULL; next = strchr(next, '(')) {
        next++;
        if (take_millionths(&next, stamp_us) && *next == ')') {
            *at = strchrnul(next, '\n');
            return true;
        }
    }
    return false;
}

void trend_add(struct trend *trend, int64_t stamp_us)
{
    trend->rises += stamp_us > trend->last_us;
    trend->falls += stamp_us < trend->last_us;
    trend->repeats += stamp_us == trend->last_us && stamp_us > 0;
    trend->zeroes += stamp_us == 0;
    trend->last_us = stamp_us;
}

bool only_rises(const struct trend *trend)
{
    return trend->rises >= TELLING_RISES && trend->falls * 50 < trend->rises;
}

static struct trend trend_of(int64_t first_us, const char *text)
{
    struct trend trend = {.last_us = first_us};
    int64_t stamp_us;

    for (size_t i = 0; i < STAMPS_JUDGED && find_stamp(&text, &stamp_us); i++) {
        trend_add(&trend, stamp_us);
    }
    return trend;
}

enum stamp_style judge_stamps(int64_t first_us, const char *text)
{
    struct trend trend = trend_of(first_us, text);
    bool steady = trend.rises <= 1 && trend.repeats > 1 && trend.zeroes == 0;

    /* Gaps fall about as often as they rise, unless one steady sender makes them all alike. */
    if (trend.falls > 0 ? trend.falls * 4 >= trend.rises : steady) {
        return STAMPS_ARE_GAPS;
    }
    bool same_either_way = first_us == 0 && trend.rises <= 1 && trend.repeats == 0;
    bool convincing = trend.rises >= CONVINCING_RISES && only_rises(&trend);

    return same_either_way || convincing ? STAMPS_FROM_START : STAMPS_PERHAPS_FROM_START;
}
