#include "base/exact_number.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#define EXCESS_MAX 1024 /* half the distance between the doubles below 2^64 */

/* Modulo 2^64, for a size of up to 2^64. */
static uint64_t wrapped(double whole)
{
    uint64_t size = fabs(whole) < 0x1p64 ? (uint64_t)fabs(whole) : 0;

    return whole < 0 ? 0 - size : size;
}

struct exact_number exact_number_in(const char *text, double rounded)
{
    struct exact_number number = {rounded, 0};

    if (fabs(rounded) < WHOLE_DOUBLE_MAX || fabs(rounded) > 0x1p64) {
        return number;
    }
    text += strspn(text, " \t\r\n+-");
    errno = 0;
    uint64_t size = g_ascii_strtoull(text, NULL, g_ascii_strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    int64_t excess = (int64_t)(size - wrapped(fabs(rounded)));

    if (errno == 0 && (double)size == fabs(rounded)) {
        number.excess = (int)(rounded < 0 ? -excess : excess);
    }
    return number;
}

struct exact_number exact_whole(uint64_t whole)
{
    return number_of_raw(&(struct signal_layout){.length_bits = 64}, whole);
}

struct exact_number exact_plus(struct exact_number number, int step)
{
    double rounded = number.rounded + (number.excess + step);

    return (struct exact_number){rounded, number.excess + step - (int)(rounded - number.rounded)};
}

struct exact_number number_of_raw(const struct signal_layout *layout, uint64_t raw)
{
    double rounded = signal_raw_value(layout, raw);

    if (fabs(rounded) < WHOLE_DOUBLE_MAX || layout->type == SIGNAL_FLOAT) {
        return (struct exact_number){rounded, 0};
    }
    uint64_t extended = rounded < 0 ? raw | ~signal_all_ones(layout) : raw;

    return (struct exact_number){rounded, (int)(int64_t)(extended - wrapped(rounded))};
}

bool raw_of_number(const struct signal_layout *layout, struct exact_number number, uint64_t *raw)
{
    *raw = signal_nearest_raw(layout, number.rounded);
    if (layout->type == SIGNAL_FLOAT) {
        return true;
    }
    double shortfall = exact_minus(number, number_of_raw(layout, *raw));

    if (!(fabs(shortfall) <= 2 * EXCESS_MAX)) {
        return false;
    }
    uint64_t exact = (*raw + (uint64_t)(int64_t)shortfall) & signal_all_ones(layout);
    bool is_held = exact_minus(number, number_of_raw(layout, exact)) == 0;

    *raw = is_held ? exact : *raw;
    return is_held;
}
