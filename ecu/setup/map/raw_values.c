#include "setup/map/raw_values.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/units.h"

bool number_ranges_add(struct number_ranges *ranges, struct number_range added)
{
    for (size_t i = 0; i < ranges->count; i++) {
        struct number_range *range = &ranges->ranges[i];

        if (exact_minus(added.low, range->high) <= 1 && exact_minus(range->low, added.high) <= 1) {
            range->low = exact_minus(added.low, range->low) < 0 ? added.low : range->low;
            range->high = exact_minus(added.high, range->high) > 0 ? added.high : range->high;
            return true;
        }
    }
    if (ranges->count == BINDING_RANGES_MAX) {
        return false;
    }
    ranges->ranges[ranges->count++] = added;
    return true;
}

bool number_ranges_hold(const struct number_ranges *ranges, struct exact_number number)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (number_range_holds(&ranges->ranges[i], number)) {
            return true;
        }
    }
    return false;
}

bool parse_raw(const char *text, struct exact_number *number, struct problem *problem)
{
    double rounded = 0;

    if (!parse_number(text, &rounded, problem) || rounded != rint(rounded)) {
        return fail(problem,
                    "\"%s\" is not a raw value; write whole numbers like 3, 0xFF or 250..255",
                    text + strspn(text, " \t"));
    }
    *number = exact_number_in(text, rounded);
    return true;
}

bool parse_raw_ranges(char *text, struct number_ranges *ranges, struct problem *problem)
{
    for (char *item = strsep(&text, ",;"); item != NULL; item = strsep(&text, ",;")) {
        char *dots = strstr(item, "..");
        struct exact_number low = {0};
        struct exact_number high = {0};

        if (dots != NULL) {
            *dots = '\0';
        }
        if (!parse_raw(item, &low, problem) || !parse_raw(dots ? dots + 2 : item, &high, problem)) {
            return false;
        }
        if (!number_ranges_add(ranges, exact_minus(low, high) <= 0
                                           ? (struct number_range){low, high}
                                           : (struct number_range){high, low})) {
            return fail(problem,
                        "this is over the limit of %d separate values; use ranges like 4..7",
                        BINDING_RANGES_MAX);
        }
    }
    return true;
}

char *split_translation(char *text, struct problem *problem)
{
    char *arrow = strstr(text, "->");

    if (arrow == NULL || strstr(arrow + 2, "->") != NULL) {
        fail(problem, "write one translation a line, like \"translate = 4, 5 -> 2\"");
        return NULL;
    }
    *arrow = '\0';
    return g_strstrip(arrow + 2);
}
