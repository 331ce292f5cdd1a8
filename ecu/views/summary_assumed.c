/* Which inputs the node had to assume, and as what. */
#include <math.h>

#include "base/units.h"
#include "setup/profile/rows.h"
#include "views/summary.h"

static bool any_rule_reads(const struct profile *profile, enum flag flag)
{
    flag_set read = 0;

    for (size_t i = 0; i < profile->rule_count; i++) {
        read |= profile->rules[i].when.all_of | profile->rules[i].when.none_of;
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        read |= profile->curves[i].when.all_of | profile->curves[i].when.none_of;
    }
    for (size_t i = 0; i < profile->circuit.part_count; i++) {
        read |= profile->circuit.parts[i].when.all_of | profile->circuit.parts[i].when.none_of;
    }
    return (read & flag_bit(flag)) != 0;
}

static bool vehicle_acts_on(const struct profile *profile, enum input input)
{
    if (input >= builtin_input_count || profile_uses_input(profile, input)) {
        return true;
    }
    bool has_clutch =
        profile_uses_input(profile, INPUT_AC_PRESSURE) || any_rule_reads(profile, FLAG_CLUTCH_ON);

    switch (input) {
    case INPUT_IGNITION:
        return true;
    case INPUT_AC_REQUEST:
        return has_clutch || any_rule_reads(profile, FLAG_AC_REQUEST);
    case INPUT_AC_CLUTCH:
        return has_clutch;
    case INPUT_BLOWER_ON:
        return profile->clutch_needs_blower || any_rule_reads(profile, FLAG_BLOWER_ON);
    case INPUT_ALDL_GROUNDED:
        return any_rule_reads(profile, FLAG_ALDL_GROUNDED);
    case INPUT_ENGINE_SPEED:
        return profile->calibration[CAL_AFTER_RUN_TIME] > 0 ||
               any_rule_reads(profile, FLAG_ENGINE_RUNNING);
    default:
        return false;
    }
}

bool input_was_assumed(const struct summary *summary, enum input input)
{
    enum input_source source = summary->setup->node.feeds[input].source;

    return (source == SOURCE_NONE || source == SOURCE_SIGNAL) &&
           !summary->statistics->inputs[input].was_valid &&
           vehicle_acts_on(&summary->setup->node.profile, input);
}

static void add_assumption(GString *text, const struct profile *profile, enum input input)
{
    static const char *const words[INPUTS_MAX] = {
        [INPUT_COOLANT_TEMP] = "not hot",
        [INPUT_IGNITION] = "run",
        [INPUT_ENGINE_SPEED] = "running",
        [INPUT_INTAKE_AIR_TEMP] = "hot",
    };
    const struct input_info *info = &profile->inputs[input];

    g_string_append_printf(text, "%s%s ", text->len > 0 ? ", " : "", info->name);
    if (words[input] != NULL) {
        g_string_append(text, words[input]);
    } else if (input == INPUT_AC_PRESSURE) {
        g_string_append_printf(text, "%g kPa with the clutch on",
                               profile->calibration[CAL_ASSUMED_PRESSURE]);
    } else if (isfinite(info->fallback)) {
        g_string_append_printf(text, "%g%s%s", info->fallback,
                               info->quantity != QUANTITY_STATE ? " " : "",
                               unit_symbol(info->quantity));
    } else {
        g_string_append(text, isnan(info->fallback) ? "unknown"
                              : info->fallback > 0  ? "high"
                                                    : "low");
    }
}

char *describe_assumed(const struct summary *summary)
{
    const struct profile *profile = &summary->setup->node.profile;
    GString *text = g_string_new(NULL);

    for (enum input input = 0; input < profile->input_count; input++) {
        if (input_was_assumed(summary, input)) {
            add_assumption(text, profile, input);
        }
    }
    return g_string_free(text, text->len == 0);
}
