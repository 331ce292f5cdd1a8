#include "views/report/compared.h"

#include "base/escape.h"
#include "base/wording.h"
#include "views/report/events.h"
#include "views/summary_compare.h"

enum {
    ROWS_MAX = 50,
};

static void close_table(FILE *stream, long count, int columns)
{
    if (count > ROWS_MAX) {
        fprintf(stream,
                "<tr class=\"cut\"><td colspan=\"%d\">%ld more are left out: see "
                "<code>--from</code> and <code>--json</code>.</td></tr>\n",
                columns, count - ROWS_MAX);
    } else if (count == 0) {
        fprintf(stream, "<tr><td colspan=\"%d\">None.</td></tr>\n", columns);
    }
    fputs("</table>\n", stream);
}

static void write_edges(FILE *stream, const struct fan_comparison *comparison)
{
    g_autofree char *estimates = describe_estimates(comparison);

    fprintf(stream,
            "<table class=\"events\"><caption>The real fan's edges <span>%s</span></caption>\n"
            "<tr><th>Time, s</th><th>Change</th><th>Lag</th><th>Inputs</th></tr>\n",
            estimates != NULL ? estimates : "");
    for (size_t i = 0; i < MIN(comparison->edges->len, ROWS_MAX); i++) {
        const struct fan_edge *edge = &g_array_index(comparison->edges, struct fan_edge, i);
        g_autofree char *lag = describe_lag(edge);
        g_autofree char *inputs =
            describe_inputs(&comparison->latest.setup->profile, &edge->inputs);

        open_timed_row(stream, edge->time_us);
        fprintf(stream, "<td>fan %s</td><td>%s</td><td>", edge->on ? "on" : "off", lag);
        print_for_markup(stream, inputs);
        fputs("</td></tr>\n", stream);
    }
    close_table(stream, comparison->edge_count, 4);
}

static void write_mismatches(FILE *stream, const struct fan_comparison *comparison)
{
    fputs("<table class=\"events\"><caption>Where the fans differ</caption>\n"
          "<tr><th>Time, s</th><th>Mismatch</th><th>For</th></tr>\n",
          stream);
    for (size_t i = 0; i < MIN(comparison->mismatches->len, ROWS_MAX); i++) {
        const struct fan_mismatch *mismatch =
            &g_array_index(comparison->mismatches, struct fan_mismatch, i);

        open_timed_row(stream, mismatch->from_us);
        fprintf(stream, "<td>%s</td><td>%s</td></tr>\n", mismatch_words(mismatch),
                duration_text(mismatch->duration_us).text);
    }
    close_table(stream, comparison->mismatch_count, 3);
}

void write_comparison(FILE *stream, const struct fan_comparison *comparison)
{
    write_edges(stream, comparison);
    write_mismatches(stream, comparison);
}
