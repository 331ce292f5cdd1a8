#include "views/summary_compare.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"

enum {
    LINES_MAX = 20, /* of edges, and of mismatches */
};

char *describe_share(double share)
{
    double percent = 100 * share;

    if (isnan(percent)) {
        return g_strdup("-");
    }
    return percent < 100 ? g_strdup_printf("%.1f %%", fmin(percent, 99.9)) : g_strdup("100 %");
}

char *describe_lag(const struct fan_edge *edge)
{
    if (edge->lag_us == NEVER_US || edge->lag_us == 0) {
        return g_strdup(edge->lag_us == 0 ? "ours at the same time" : "ours did not switch");
    }
    return g_strdup_printf("ours %.3f s %s", in_seconds(llabs(edge->lag_us)),
                           edge->lag_us > 0 ? "later" : "earlier");
}

char *describe_mismatch(const struct fan_mismatch *mismatch)
{
    const struct fan_pair *fans = &mismatch->fans;

    if (fans->real_on && fans->ours_on) {
        return g_strdup_printf("the real fan at %.4g, ours at %.4g", fans->real_value,
                               fans->our_value);
    }
    return g_strdup(fans->real_on ? "the real fan on, ours off" : "the real fan off, ours on");
}

/* Returns whether there is one. */
static bool add_estimate(GString *text, const struct fan_comparison *comparison, bool on)
{
    struct threshold_estimate estimate = comparison_estimate(comparison, on);

    if (estimate.edge_count == 0) {
        return false;
    }
    g_string_append_printf(text, "%s %s at %g degC (%u edge%s",
                           text->len > 0 ? " and" : "the real fan switches", on ? "on" : "off",
                           estimate.median_degc, estimate.edge_count,
                           plural((long)estimate.edge_count));
    if (estimate.min_degc < estimate.max_degc) {
        g_string_append_printf(text, ", %g to %g", estimate.min_degc, estimate.max_degc);
    }
    g_string_append_c(text, ')');
    return true;
}

char *describe_estimates(const struct fan_comparison *comparison)
{
    GString *text = g_string_new(NULL);
    bool lacks_on = !add_estimate(text, comparison, true);
    bool lacks_off = !add_estimate(text, comparison, false);

    if ((lacks_on || lacks_off) && comparison->edge_count > 0) {
        g_string_append_printf(text, "%sno %sedge is plainly the coolant's doing",
                               text->len > 0 ? "; " : "",
                               !lacks_on    ? "off "
                               : !lacks_off ? "on "
                                            : "");
    }
    return g_string_free(text, text->len == 0);
}

static void print_rest(FILE *stream, long count, const char *which)
{
    if (count > LINES_MAX) {
        fprintf(stream, "          and %ld %s: see --from, or --json\n", count - LINES_MAX, which);
    }
}

static void print_edges(FILE *stream, const struct fan_comparison *comparison)
{
    for (size_t i = 0; i < MIN(comparison->edges->len, LINES_MAX); i++) {
        const struct fan_edge *edge = &g_array_index(comparison->edges, struct fan_edge, i);
        g_autofree char *lag = describe_lag(edge);
        g_autofree char *inputs =
            describe_inputs(&comparison->latest.setup->profile, &edge->inputs);

        printf_for_terminal(stream, "%-7s %9.3f s  real fan %-3s  %-22s  %s\n",
                            i == 0 ? "Edges:" : "", in_seconds(edge->time_us),
                            edge->on ? "on" : "off", lag, inputs);
    }
    print_rest(stream, comparison->edge_count, "more");
}

static void print_mismatches(FILE *stream, const struct fan_comparison *comparison)
{
    for (size_t i = 0; i < MIN(comparison->longest->len, LINES_MAX); i++) {
        const struct fan_mismatch *mismatch =
            &g_array_index(comparison->longest, struct fan_mismatch, i);
        g_autofree char *words = describe_mismatch(mismatch);

        fprintf(stream, "%-7s %9.3f s  %s, for %s\n", i == 0 ? "Differ:" : "",
                in_seconds(mismatch->from_us), words, duration_text(mismatch->duration_us).text);
    }
    print_rest(stream, (long)comparison->longest->len, "more, none longer");
}

void print_comparison(FILE *stream, const struct fan_comparison *comparison)
{
    g_autofree char *agreement = describe_share(comparison_agreement(comparison));
    g_autofree char *baseline = describe_share(comparison_baseline(comparison));
    g_autofree char *estimates = describe_estimates(comparison);

    if (comparison->compared_us == 0) {
        printf_for_terminal(stream, "\nCompare:  %s is not known for any length of time\n",
                            comparison->compared->text);
        return;
    }
    printf_for_terminal(
        stream, "\nCompare:  %s agrees for %s of the %s in which it is known, with %ld edge%s\n",
        comparison->compared->text, agreement, duration_text(comparison->compared_us).text,
        comparison->edge_count, plural(comparison->edge_count));
    fprintf(stream, "Baseline: a fan that never ran would agree for %s\n", baseline);
    print_edges(stream, comparison);
    print_mismatches(stream, comparison);
    if (estimates != NULL) {
        fprintf(stream, "Estimate: %s\n", estimates);
    }
}
