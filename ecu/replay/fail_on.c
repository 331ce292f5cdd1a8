#include "replay/fail_on.h"

#include "base/units.h"

static GString *next_failure(GString *text)
{
    return g_string_append(text, text->len > 0 ? "; " : "");
}

char *fail_on_judge(const struct fail_on *rules, const struct profile *profile,
                    const struct totals *totals, const struct fan_comparison *comparison)
{
    GString *text = g_string_new(NULL);

    for (size_t dtc = 0; rules->dtc && dtc < profile->dtc_count; dtc++) {
        if (totals->codes[dtc].count > 0) {
            g_string_append_printf(next_failure(text), "%s at %.3f s", profile->dtcs[dtc].name,
                                   in_seconds(totals->codes[dtc].first_us));
        }
    }
    if (rules->mismatch && (comparison == NULL || comparison->compared_us == 0)) {
        g_string_append(next_failure(text), "there was no time in which to compare the fans");
    } else if (rules->mismatch && comparison->longest.duration_us > rules->tolerance_us) {
        g_string_append_printf(
            next_failure(text), "the fans differ for %.3f s from %.3f s, and --tolerance is %g s",
            in_seconds(comparison->longest.duration_us), in_seconds(comparison->longest.from_us),
            in_seconds(rules->tolerance_us));
    }
    return g_string_free(text, text->len == 0);
}
