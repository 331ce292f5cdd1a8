#include "views/summary_rows.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"
#include "replay/status_changes.h"
#include "views/summary_compare.h"

static const char *result_of(struct summary_row row)
{
    return row.summary == NULL ? "error" : row.summary->failure != NULL ? "fail" : "ok";
}

static char *list_codes_set(const struct summary *summary)
{
    dtc_set codes = 0;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        codes |= summary->statistics->totals.codes[dtc].count > 0 ? dtc_bit(dtc) : 0;
    }
    return list_codes(&summary->setup->node.profile, codes);
}

static double share_of(const struct summary *summary,
                       double (*share)(const struct fan_comparison *))
{
    return summary != NULL && summary->comparison != NULL ? share(summary->comparison) : NAN;
}

static void print_cells(FILE *stream, const char *const cells[9], bool compares)
{
    fprintf(stream, "%-6s %12s %7s %12s %6s ", cells[0], cells[1], cells[2], cells[3], cells[4]);
    if (compares) {
        fprintf(stream, "%7s %8s ", cells[5], cells[6]);
    }
    printf_for_terminal(stream, " %-11s %s\n", cells[7], cells[8]);
}

void print_rows_heading(FILE *stream, bool compares)
{
    print_cells(stream,
                (const char *[]){"Result", "Length", "Peak", "Fan on", "Starts", "Agrees",
                                 "Baseline", "DTCs", "Log"},
                compares);
}

void print_row(FILE *stream, struct summary_row row, bool compares)
{
    if (row.summary == NULL) {
        print_cells(stream, (const char *[]){"error", "-", "-", "-", "-", "-", "-", "-", row.log},
                    compares);
        return;
    }
    const struct replay_statistics *statistics = row.summary->statistics;
    const struct on_time *fan = &statistics->totals.outputs[OUTPUT_FAN_LEVEL];
    double peak_degc = statistics->inputs[INPUT_COOLANT_TEMP].max;
    g_autofree char *peak = g_strdup_printf(isnan(peak_degc) ? "-" : "%.5g", peak_degc);
    g_autofree char *starts = g_strdup_printf("%ld", fan->count);
    g_autofree char *agreement = describe_share(share_of(row.summary, comparison_agreement));
    g_autofree char *baseline = describe_share(share_of(row.summary, comparison_baseline));
    g_autofree char *codes = list_codes_set(row.summary);

    print_cells(stream,
                (const char *[]){result_of(row), duration_text(replay_length_us(statistics)).text,
                                 peak, duration_text(fan->total_us).text, starts, agreement,
                                 baseline, codes[0] != '\0' ? codes : "none", row.log},
                compares);
    if (row.summary->failure != NULL) {
        printf_for_terminal(stream, "       %s\n", row.summary->failure);
    }
}

json_t *row_json(struct summary_row row)
{
    return json_pack("{so so}", "log", json_text(row.log),
                     row.summary != NULL ? "summary" : "error",
                     row.summary != NULL ? summary_json(row.summary) : json_text(row.error));
}

void print_csv_rows_heading(FILE *stream)
{
    fputs("log,settings,result,duration_s,frames,bad_lines,peak_coolant_degc,fan_starts,fan_on_s,"
          "turning_s,mean_duty,agreement,dtcs,assumed,problem,coolant_known_s,baseline\n",
          stream);
}

static void print_csv_text(FILE *stream, const char *text)
{
    fputc(',', stream);
    print_for_spreadsheet(stream, text != NULL ? text : "");
}

static void print_csv_sums(FILE *stream, const struct summary *summary)
{
    const struct replay_statistics *statistics = summary->statistics;
    const struct on_time *fan = &statistics->totals.outputs[OUTPUT_FAN_LEVEL];
    double peak_degc = statistics->inputs[INPUT_COOLANT_TEMP].max;
    double agreement = share_of(summary, comparison_agreement);
    g_autofree char *codes = list_codes_set(summary);
    g_autofree char *assumed = describe_assumed(summary);

    fprintf(stream, ",%.12g,%ld,%ld", in_seconds(replay_length_us(statistics)), statistics->frames,
            statistics->bad_lines);
    fprintf(stream, isnan(peak_degc) ? "," : ",%.10g", peak_degc);
    fprintf(stream, ",%ld,%.12g,%.12g", fan->count, in_seconds(fan->total_us),
            in_seconds(statistics->totals.turning.total_us));
    fprintf(stream, has_pwm(&summary->setup->node.profile) ? ",%.1f" : ",",
            mean_duty_percent(&statistics->totals));
    fprintf(stream, isnan(agreement) ? "," : ",%.10g", agreement);
    print_csv_text(stream, codes);
    print_csv_text(stream, assumed);
}

void print_csv_row(FILE *stream, struct summary_row row, const char *settings)
{
    print_for_spreadsheet(stream, row.log);
    print_csv_text(stream, settings);
    print_csv_text(stream, result_of(row));
    if (row.summary != NULL) {
        print_csv_sums(stream, row.summary);
    } else {
        fputs(",,,,,,,,,,,", stream);
    }
    print_csv_text(stream, row.summary != NULL ? row.summary->failure : row.error);
    fputc(',', stream);
    if (row.summary != NULL) {
        fprintf(stream, "%.12g",
                in_seconds(row.summary->statistics->inputs[INPUT_COOLANT_TEMP].known.known_us));
    }
    double baseline = share_of(row.summary, comparison_baseline);

    fprintf(stream, isnan(baseline) ? ",\n" : ",%.10g\n", baseline);
}
