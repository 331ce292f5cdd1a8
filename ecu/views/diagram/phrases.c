#include "views/diagram/phrases.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

#define NO_BREAK_SPACE "\u00A0"

void add_measure(GString *text, const struct input_info *input, double value)
{
    const char *unit = unit_symbol(input->quantity);
    double steps = fabs(value) < 200 ? 10 : 1;

    g_string_append_printf(text, "%g%s%s", round(value * steps) / steps,
                           unit[0] != '\0' ? NO_BREAK_SPACE : "",
                           strcmp(unit, "degC") == 0 ? "°C" : unit);
}

void add_comparison(GString *text, const struct input_info *input, const double *calibration,
                    struct comparison comparison)
{
    static const char *const words[] = {
        [ABOVE] = "above ", [AT_OR_ABOVE] = "at ", [BELOW] = "below ", [AT_OR_BELOW] = "at "};

    g_string_append(text, words[comparison.relation]);
    add_measure(text, input, calibration[comparison.threshold]);
}

void add_delay(GString *text, int64_t delay_us)
{
    if (delay_us > 0) {
        g_string_append_printf(text, " for %g" NO_BREAK_SPACE "s", in_seconds(delay_us));
    }
}

static void add_flag(GString *text, const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, "_", -1);

    for (char **word = words; *word != NULL; word++) {
        g_string_append_printf(text, "%s%s", word != words ? NO_BREAK_SPACE : "",
                               strcmp(*word, "ac") == 0 ? "A/C" : *word);
    }
}

void add_condition(GString *text, const struct vehicle *vehicle, struct condition condition)
{
    const char *gap = "";

    for (unsigned flag = 0; flag < FLAG_COUNT; flag++) {
        if (has_flag(condition.all_of | condition.none_of, flag)) {
            g_string_append_printf(text, "%s%s", gap,
                                   has_flag(condition.none_of, flag) ? "not " : "");
            add_flag(text, vehicle->flag_names[flag]);
            gap = " and ";
        }
    }
}

const struct threshold_switch *switch_of(const struct profile *profile, unsigned flag)
{
    for (size_t i = 0; i < profile->switch_count; i++) {
        if (profile->switches[i].flag == flag) {
            return &profile->switches[i];
        }
    }
    return NULL;
}
