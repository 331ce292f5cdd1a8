#include "views/report/tables.h"

#include <math.h>

#include "base/escape.h"
#include "base/wording.h"
#include "views/summary_compare.h"

static double percent_of_run(const struct totals *totals, const struct on_time *on_time)
{
    int64_t length_us = totals->until_us - totals->from_us - totals->unknown_us;

    return length_us > 0 ? 100.0 * (double)on_time->total_us / (double)length_us : 0;
}

static void write_share(FILE *stream, const char *name, const struct totals *totals,
                        const struct on_time *on_time, bool alarms)
{
    fprintf(stream, "<div><dt>%s</dt><dd class=\"%s\">%s <small>%.0f %%</small></dd></div>\n", name,
            alarms ? "alarm" : "calm", duration_text(on_time->total_us).text,
            percent_of_run(totals, on_time));
}

void write_headlines(FILE *stream, const struct run_traces *traces, const struct summary *summary)
{
    const struct totals *totals = &traces->totals;
    float peak_degc = traces->inputs[INPUT_COOLANT_TEMP].whole.high;
    int code_count = 0;

    for (size_t dtc = 0; dtc < DTCS_MAX; dtc++) {
        code_count += totals->codes[dtc].count > 0;
    }
    fprintf(stream, "<dl><div><dt>Length</dt><dd>%s",
            duration_text(totals->until_us - totals->from_us).text);
    if (summary != NULL && summary->statistics->clock.skipped_us > 0) {
        fprintf(stream, " <small>and %s skipped</small>",
                duration_text(summary->statistics->clock.skipped_us).text);
    }
    if (totals->unknown_us > 0) {
        fprintf(stream, " <small>%s of it unknown</small>", duration_text(totals->unknown_us).text);
    }
    fputs("</dd></div>\n<div><dt>Peak coolant</dt><dd>", stream);
    fprintf(stream, isnan(peak_degc) ? "no reading" : "%.5g &deg;C", peak_degc);
    fputs("</dd></div>\n", stream);
    write_share(stream, "Fan commanded", totals, &totals->outputs[OUTPUT_FAN_LEVEL], false);
    write_share(stream, "Fan turning", totals, &totals->turning,
                has_stalled(&traces->setup->profile, totals));
    if (summary != NULL && summary->comparison != NULL) {
        g_autofree char *agreement = describe_share(comparison_agreement(summary->comparison));
        g_autofree char *baseline = describe_share(comparison_baseline(summary->comparison));

        fprintf(stream,
                "<div><dt>Agreement</dt><dd>%s <small>of %s</small> <small>baseline, with no fan: "
                "%s</small></dd></div>\n",
                agreement, duration_text(summary->comparison->compared_us).text, baseline);
    }
    fprintf(stream, "<div><dt>Trouble codes</dt><dd class=\"%s\">%d</dd></div></dl>\n",
            code_count > 0 ? "alarm" : "calm", code_count);
}

static void write_reasons(FILE *stream, const struct totals *totals)
{
    fputs("<table><caption>Fan time by reason <span>reasons can overlap</span></caption>\n"
          "<tr><th>Reason</th><th>Time</th><th>Share of the run</th></tr>\n",
          stream);
    for (size_t i = 0; i < output_count; i++) {
        const struct on_time *on_time = &totals->outputs[i];
        double percent = percent_of_run(totals, on_time);

        if (output_infos[i].role == SHOWS_REASON && on_time->count > 0) {
            fprintf(
                stream,
                "<tr><td>%s</td><td>%s</td><td><i style=\"width:%.1f%%\"></i>%.0f %%</td></tr>\n",
                output_infos[i].label, duration_text(on_time->total_us).text, percent * 0.7,
                percent);
        }
    }
    if (totals->outputs[OUTPUT_FAN_LEVEL].count == 0) {
        fputs("<tr><td colspan=\"3\">Nothing asked for the fan.</td></tr>\n", stream);
    }
    fputs("</table>\n", stream);
}

static void write_relays(FILE *stream, const struct totals *totals, const struct profile *profile)
{
    fputs("<table><caption>Relays and motors</caption>\n"
          "<tr><th>Part</th><th>Starts</th><th>On</th></tr>\n",
          stream);
    for (size_t i = 0; i < output_count; i++) {
        const struct on_time *on_time = &totals->outputs[i];

        if (shows_part(profile, i, SHOWS_RELAY) || shows_part(profile, i, SHOWS_MOTOR)) {
            fprintf(stream, "<tr><td>%s</td><td>%ld</td><td>%s</td></tr>\n", output_infos[i].label,
                    on_time->count, duration_text(on_time->total_us).text);
        }
    }
    fputs("</table>\n", stream);
}

static void write_codes(FILE *stream, const struct totals *totals, const struct profile *profile)
{
    bool any = false;

    fputs("<table><caption>Trouble codes</caption>\n"
          "<tr><th>Code</th><th>First at</th><th>Times</th><th>Active</th></tr>\n",
          stream);
    for (size_t dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct on_time *on_time = &totals->codes[dtc];

        if (on_time->count > 0) {
            any = true;
            fputs("<tr><td><b>", stream);
            print_for_markup(stream, profile->dtcs[dtc].name);
            fputs("</b> ", stream);
            print_for_markup(stream, profile->dtcs[dtc].meaning);
            fprintf(stream, "</td><td>%s</td><td>%ld</td><td>%s</td></tr>\n",
                    duration_text(on_time->first_us).text, on_time->count,
                    duration_text(on_time->total_us).text);
        }
    }
    fputs(any ? "</table>\n" : "<tr><td colspan=\"4\">None set.</td></tr></table>\n", stream);
}

void write_tables(FILE *stream, const struct run_traces *traces)
{
    fputs("<div class=\"tables\">\n", stream);
    write_reasons(stream, &traces->totals);
    write_relays(stream, &traces->totals, &traces->setup->profile);
    write_codes(stream, &traces->totals, &traces->setup->profile);
    fputs("</div>\n", stream);
}
