#include "replay/fail_on.h"

#include "base/units.h"
#include "base/wording.h"

enum {
    BAD_LINES_MAX_PERCENT = 1,
};

static GString *next_failure(GString *text)
{
    return g_string_append(text, text->len > 0 ? "; " : "");
}

static void need_half(GString *text, const char *what, int64_t known_us, int64_t length_us)
{
    if (2 * known_us < length_us) {
        g_string_append_printf(
            next_failure(text),
            "too little evidence: %s is known for %s of %s, under half of the log", what,
            duration_text(known_us).text, duration_text(length_us).text);
    }
}

static void judge_evidence(GString *text, const struct replay_statistics *statistics)
{
    need_half(text, "coolant", statistics->inputs[INPUT_COOLANT_TEMP].known.known_us,
              replay_length_us(statistics));
    if (100 * statistics->bad_lines > BAD_LINES_MAX_PERCENT * statistics->lines) {
        g_string_append_printf(next_failure(text),
                               "too little evidence: %ld of %ld lines are unreadable, over %d %%",
                               statistics->bad_lines, statistics->lines, BAD_LINES_MAX_PERCENT);
    }
}

static void judge_comparison(GString *text, const struct fan_comparison *comparison,
                             int64_t tolerance_us, int64_t length_us)
{
    if (comparison == NULL || comparison->compared_us == 0) {
        g_string_append(next_failure(text), "there was no time in which to compare the fans");
        return;
    }
    const struct fan_mismatch *longest = (const void *)comparison->longest->data;

    if (comparison->longest->len > 0 && longest->duration_us > tolerance_us) {
        g_string_append_printf(next_failure(text),
                               "the fans differ for %.3f s from %.3f s, and --tolerance is %g s",
                               in_seconds(longest->duration_us), in_seconds(longest->from_us),
                               in_seconds(tolerance_us));
    }
    if (2 * comparison->agreed_us < comparison->compared_us) {
        g_string_append_printf(next_failure(text), "the fans agree for %s of %s, under half",
                               duration_text(comparison->agreed_us).text,
                               duration_text(comparison->compared_us).text);
    }
    need_half(text, "the real fan", comparison->real_known_us, length_us);
}

char *fail_on_judge(const struct fail_on *rules, const struct replay_statistics *statistics,
                    const struct fan_comparison *comparison)
{
    const struct profile *profile = &statistics->setup->profile;
    const struct on_time *codes = statistics->totals.codes;
    GString *text = g_string_new(NULL);

    for (size_t dtc = 0; rules->dtc && dtc < profile->dtc_count; dtc++) {
        if (codes[dtc].count > 0) {
            g_string_append_printf(next_failure(text), "%s at %.3f s", profile->dtcs[dtc].name,
                                   in_seconds(codes[dtc].first_us));
        }
    }
    if (rules->mismatch) {
        judge_comparison(text, comparison, rules->tolerance_us, replay_length_us(statistics));
    }
    if (rules->dtc || rules->mismatch) {
        judge_evidence(text, statistics);
    }
    return g_string_free(text, text->len == 0);
}
