#include "views/report/report.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/escape.h"
#include "base/replacement.h"
#include "replay/hints.h"
#include "views/report/compared.h"
#include "views/report/figure.h"
#include "views/report/tables.h"

/* The setup may be gone by the time that the page is written, so each run is drawn as it ends. */
struct run {
    char *title;
    enum run_verdict verdict;
    char *html;
    size_t html_bytes;
};

struct report {
    char *title;
    GPtrArray *runs;
    GPtrArray *checks; /* each a list of its four texts */
    char *summary;
    const struct setup *setup;
    struct run_traces traces;
};

static const char *const badges[] = {
    [RUN_NOT_JUDGED] = "",
    [RUN_PASSED] = "<b class=\"passed\">passed</b> ",
    [RUN_FAILED] = "<b class=\"failed\">failed</b> ",
};

static void free_run(void *item)
{
    struct run *run = item;

    g_free(run->title);
    free(run->html);
    g_free(run);
}

struct report *report_create(const char *title)
{
    struct report *report = g_malloc0(sizeof *report);

    report->title = g_strdup(title);
    report->runs = g_ptr_array_new_with_free_func(free_run);
    report->checks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return report;
}

static void add_run(struct report *report, const char *title)
{
    struct run *run = g_new0(struct run, 1);

    run->title = g_strdup(title);
    g_ptr_array_add(report->runs, run);
}

struct node_observer report_begin_run(struct report *report, const struct setup *setup,
                                      const char *title)
{
    add_run(report, title);
    return report_begin_replay(report, setup, 0);
}

struct node_observer report_begin_replay(struct report *report, const struct setup *setup,
                                         int64_t from_us)
{
    report->setup = setup;
    return run_traces_start(&report->traces, &setup->node, from_us);
}

void report_take_dut_output(struct report *report, enum output output, int64_t time_us,
                            double value)
{
    report->traces.dut_output = &output_infos[output];
    trace_set(&report->traces.real_fan, time_us, value);
}

void report_add_check(struct report *report, struct report_check check)
{
    const char *texts[] = {check.verdict, check.name, check.expected, check.measured, NULL};

    g_ptr_array_add(report->checks, g_strdupv((char **)texts));
}

void report_set_summary(struct report *report, const char *summary)
{
    g_free(report->summary);
    report->summary = g_strdup(summary);
}

/* Nothing is written for a text that is NULL or empty. */
static void write_text(FILE *stream, const char *before, const char *text, const char *after)
{
    if (text != NULL && text[0] != '\0') {
        fputs(before, stream);
        print_for_markup(stream, text);
        fputs(after, stream);
    }
}

/* Returns the stream for the last run's part of the page. */
static FILE *judge_run(struct report *report, enum run_verdict verdict)
{
    struct run *run = report->runs->pdata[report->runs->len - 1];
    FILE *stream = open_memstream(&run->html, &run->html_bytes);

    if (stream == NULL) {
        abort(); /* out of memory, as in g_malloc0() */
    }
    run->verdict = verdict;
    return stream;
}

/* Frees the text. */
static void write_note(FILE *stream, const char *heading, char *text)
{
    g_autofree char *before = g_strdup_printf("<li><b>%s</b> ", heading);

    write_text(stream, before, text, "</li>\n");
    g_free(text);
}

/* Those that each quote one unreadable line are folded, so that they bury no other. */
static void write_warnings(FILE *stream, const GPtrArray *warnings)
{
    g_autoptr(GString) skipped = g_string_new(NULL);

    for (size_t i = 0; i < warnings->len; i++) {
        const struct warning *warning = warnings->pdata[i];

        if (warning->kind == WARNING_SKIPPED) {
            g_string_append_printf(skipped, "%s\n", warning->text);
        } else {
            write_note(stream, "Warning", g_strdup(warning->text));
        }
    }
    if (warnings->len >= TOLD_KEPT_MAX) {
        write_note(stream, "Warning", g_strdup("any further ones went only to the terminal"));
    }
    write_text(stream, "<li><b>Warning</b> <details><summary>Unreadable lines</summary>",
               skipped->str, "</details></li>\n");
}

static void write_notes(FILE *stream, const struct summary *summary, const GPtrArray *warnings)
{
    g_auto(GStrv) hints = hints_from(summary->setup, summary->statistics);

    write_note(stream, "Log", describe_log(summary->statistics));
    write_note(stream, "Unknown", describe_unknown(summary->statistics));
    write_warnings(stream, warnings);
    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        write_note(stream, "Invalid", describe_invalid(summary, input));
    }
    write_note(stream, "Assumed", describe_assumed(summary));
    for (size_t i = 0; hints[i] != NULL; i++) {
        write_note(stream, "Hint", g_strdup(hints[i]));
    }
}

/* `summary` and `warnings` are a replay's, or NULL. */
static void write_run(FILE *stream, struct report *report, const char *remarks,
                      const struct summary *summary, const GPtrArray *warnings)
{
    struct run_traces *traces = &report->traces;
    const struct vehicle *vehicle = &report->setup->vehicle;
    const struct fan_comparison *comparison = summary != NULL ? summary->comparison : NULL;
    struct fault_list faults = summary != NULL ? summary->faults : report->setup->faults;

    fputs("<p class=\"vehicle\">", stream);
    write_text(stream, "<code>", vehicle->name, "</code> ");
    write_text(stream, "", vehicle->title, "");
    fputs("</p>\n", stream);
    write_text(stream, "<pre>", remarks, "</pre>\n");
    fputs("<ul class=\"notes\">", stream);
    write_note(stream, "Faults", describe_launch_faults(traces->setup, faults));
    write_note(stream, "Stalled", describe_stall(&traces->setup->profile, &traces->totals));
    if (summary != NULL) {
        write_note(stream, "Window", describe_window(summary));
        write_note(stream, "At start", g_steal_pointer(&traces->opening));
        write_notes(stream, summary, warnings);
    }
    fputs("</ul>\n", stream);
    write_headlines(stream, traces, summary);
    write_figure(stream, traces, report->setup, comparison);
    write_tables(stream, traces);
    if (comparison != NULL) {
        write_comparison(stream, comparison);
    }
    event_table_write(&traces->events, stream, summary != NULL);
}

void report_end_run(struct report *report, int64_t end_us, enum run_verdict verdict,
                    const char *remarks)
{
    FILE *stream = judge_run(report, verdict);

    run_traces_end(&report->traces, end_us);
    write_run(stream, report, remarks, NULL, NULL);
    fclose(stream);
}

void report_end_replay(struct report *report, struct summary_row row, bool is_judged,
                       const GPtrArray *warnings)
{
    bool failed = row.summary == NULL || row.summary->failure != NULL;

    add_run(report, row.log);

    FILE *stream = judge_run(report, failed ? RUN_FAILED : is_judged ? RUN_PASSED : RUN_NOT_JUDGED);

    if (row.summary != NULL) {
        run_traces_end_replay(&report->traces, row.summary->statistics, row.summary->comparison);
        write_run(stream, report, row.summary->failure, row.summary, warnings);
    } else {
        write_text(stream, "<pre>", row.error, "</pre>\n");
    }
    fclose(stream);
}

static int failures_first(const void *left, const void *right)
{
    const struct run *one = *(struct run *const *)left;
    const struct run *other = *(struct run *const *)right;

    return (other->verdict == RUN_FAILED) - (one->verdict == RUN_FAILED);
}

static void write_contents(const struct report *report, FILE *stream)
{
    size_t failed = 0;

    for (size_t i = 0; i < report->runs->len; i++) {
        const struct run *run = report->runs->pdata[i];

        failed += run->verdict == RUN_FAILED;
    }
    fprintf(stream, "<nav><h2>%zu passed, %zu failed</h2><ol>\n", report->runs->len - failed,
            failed);
    for (size_t i = 0; i < report->runs->len; i++) {
        const struct run *run = report->runs->pdata[i];

        fprintf(stream, "<li>%s<a href=\"#run-%zu\">", badges[run->verdict], i + 1);
        write_text(stream, "", run->title, "</a></li>\n");
    }
    fputs("</ol></nav>\n", stream);
}

static void write_checks(const struct report *report, FILE *stream)
{
    size_t plots = 0;

    write_text(stream, "<nav><h2>", report->summary, "</h2>\n");
    fputs("<table "
          "class=\"checks\"><tr><th></th><th>Check</th><th>Expected</th><th>Measured</th></tr>\n",
          stream);
    for (size_t i = 0; i < report->checks->len; i++) {
        char **texts = report->checks->pdata[i];
        const struct run *plot = plots < report->runs->len ? report->runs->pdata[plots] : NULL;

        fprintf(stream, "<tr><td><b class=\"%s\">%s</b></td><td>", texts[0], texts[0]);
        if (plot != NULL && strcmp(plot->title, texts[1]) == 0) {
            fprintf(stream, "<a href=\"#run-%zu\">", ++plots);
            write_text(stream, "", texts[1], "</a>");
        } else {
            write_text(stream, "", texts[1], "");
        }
        write_text(stream, "</td><td>", texts[2], "");
        write_text(stream, "</td><td>", texts[3], "");
        fputs("</td></tr>\n", stream);
    }
    fputs("</table></nav>\n", stream);
}

void report_write(struct report *report, FILE *stream)
{
    fputs("<!DOCTYPE html>\n" REPORT_MARK "\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    write_text(stream, "<title>", report->title, "</title>\n");
    fprintf(stream, "<style>\n%s</style>\n</head>\n<body>\n",
            embedded_find("report", "report.css")->text);
    write_text(stream, "<h1>", report->title, "</h1>\n");
    g_ptr_array_sort(report->runs, failures_first);
    if (report->summary != NULL) {
        write_checks(report, stream);
    } else if (report->runs->len > 1) {
        write_contents(report, stream);
    }
    for (size_t i = 0; i < report->runs->len; i++) {
        const struct run *run = report->runs->pdata[i];

        fprintf(stream, "<section id=\"run-%zu\">\n<h2>%s", i + 1, badges[run->verdict]);
        write_text(stream, "", run->title, "</h2>\n");
        fprintf(stream, "%s</section>\n", run->html != NULL ? run->html : "");
    }
    fputs("</body>\n</html>\n", stream);
}

void report_free(struct report *report)
{
    if (report == NULL) {
        return;
    }
    run_traces_clear(&report->traces);
    g_ptr_array_unref(report->runs);
    g_ptr_array_unref(report->checks);
    g_free(report->summary);
    g_free(report->title);
    g_free(report);
}
