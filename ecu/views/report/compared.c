#include "views/report/compared.h"

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"
#include "views/report/events.h"
#include "views/summary_compare.h"

enum {
    EDGE_ROWS_MAX = 50,
    MISMATCH_ROWS_MAX = MARKS_MAX,
};

static void close_table(FILE *stream, long count, long rows_max, int columns)
{
    if (count > rows_max) {
        fprintf(stream,
                "<tr class=\"cut\"><td colspan=\"%d\">%ld more are left out: see "
                "<code>--from</code> and <code>--json</code>.</td></tr>\n",
                columns, count - rows_max);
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
    for (size_t i = 0; i < MIN(comparison->edges->len, EDGE_ROWS_MAX); i++) {
        const struct fan_edge *edge = &g_array_index(comparison->edges, struct fan_edge, i);
        g_autofree char *lag = describe_lag(edge);
        g_autofree char *inputs =
            describe_inputs(&comparison->latest.setup->profile, &edge->inputs);

        open_timed_row(stream, edge->time_us);
        fprintf(stream, "<td>fan %s</td><td>%s</td><td>", edge->on ? "on" : "off", lag);
        print_for_markup(stream, inputs);
        fputs("</td></tr>\n", stream);
    }
    close_table(stream, comparison->edge_count, EDGE_ROWS_MAX, 4);
}

static void write_mismatches(FILE *stream, const struct fan_comparison *comparison)
{
    fputs("<table class=\"events\"><caption>Where the fans differ <span>longest first; the "
          "numbers are those on the plot</span></caption>\n"
          "<tr><th>Time, s</th><th>Mismatch</th><th>For</th></tr>\n",
          stream);
    for (size_t i = 0; i < MIN(comparison->longest->len, MISMATCH_ROWS_MAX); i++) {
        const struct fan_mismatch *mismatch =
            &g_array_index(comparison->longest, struct fan_mismatch, i);
        g_autofree char *words = describe_mismatch(mismatch);

        open_timed_row(stream, mismatch->from_us);
        fprintf(stream, "<td><b>%zu</b> %s</td><td>%s <small>to %.3f s</small></td></tr>\n", i + 1,
                words, duration_text(mismatch->duration_us).text,
                in_seconds(mismatch->from_us + mismatch->duration_us));
    }
    close_table(stream, (long)comparison->longest->len, MISMATCH_ROWS_MAX, 3);
}

void draw_mismatch_marks(const struct time_axis *axis, const struct fan_comparison *comparison)
{
    int64_t middles_us[MISMATCH_ROWS_MAX];
    size_t count = MIN(comparison->longest->len, MISMATCH_ROWS_MAX);

    for (size_t i = 0; i < count; i++) {
        const struct fan_mismatch *mismatch =
            &g_array_index(comparison->longest, struct fan_mismatch, i);

        middles_us[i] = mismatch->from_us + mismatch->duration_us / 2;
    }
    draw_marks(axis, middles_us, count);
}

void write_comparison(FILE *stream, const struct fan_comparison *comparison)
{
    write_mismatches(stream, comparison);
    write_edges(stream, comparison);
}
