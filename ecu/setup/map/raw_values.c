#include "setup/map/raw_values.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/units.h"

bool raw_ranges_add(struct raw_ranges *ranges, double low, double high)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (low <= ranges->ranges[i].high + 1 && high >= ranges->ranges[i].low - 1) {
            ranges->ranges[i].low = fmin(ranges->ranges[i].low, low);
            ranges->ranges[i].high = fmax(ranges->ranges[i].high, high);
            return true;
        }
    }
    if (ranges->count == BINDING_RANGES_MAX) {
        return false;
    }
    ranges->ranges[ranges->count].low = low;
    ranges->ranges[ranges->count++].high = high;
    return true;
}

bool parse_raw(const char *text, double *raw, struct problem *problem)
{
    if (!parse_number(text, raw, problem) || *raw != rint(*raw)) {
        return fail(problem,
                    "\"%s\" is not a raw value; write whole numbers like 3, 0xFF or 250..255",
                    text + strspn(text, " \t"));
    }
    return true;
}

bool parse_raw_ranges(char *text, struct raw_ranges *ranges, struct problem *problem)
{
    for (char *item = strsep(&text, ",;"); item != NULL; item = strsep(&text, ",;")) {
        char *dots = strstr(item, "..");
        double low = 0;
        double high = 0;

        if (dots != NULL) {
            *dots = '\0';
        }
        if (!parse_raw(item, &low, problem) || !parse_raw(dots ? dots + 2 : item, &high, problem)) {
            return false;
        }
        if (!raw_ranges_add(ranges, fmin(low, high), fmax(low, high))) {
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
