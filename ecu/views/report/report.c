#include "views/report/report.h"

#include <glib.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/escape.h"
#include "views/report/figure.h"
#include "views/report/tables.h"

/* The setup may be gone by the time that the page is written, so each run is drawn as it ends. */
struct run {
    char *title;
    enum run_verdict verdict;
    char *html;
};

struct report {
    char *title;
    GPtrArray *runs;
    const struct setup *setup;
    struct history history;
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
    return report;
}

struct node_observer report_begin_run(struct report *report, const struct setup *setup,
                                      const char *title)
{
    struct run *run = g_new0(struct run, 1);

    run->title = g_strdup(title);
    g_ptr_array_add(report->runs, run);
    report->setup = setup;
    return history_start(&report->history, &setup->node);
}

static void write_text(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    print_for_markup(stream, text);
    fputs(after, stream);
}

void report_end_run(struct report *report, int64_t end_us, enum run_verdict verdict,
                    const char *remarks)
{
    struct run *run = report->runs->pdata[report->runs->len - 1];
    const struct vehicle *vehicle = &report->setup->vehicle;
    size_t bytes;
    FILE *stream = open_memstream(&run->html, &bytes);

    if (stream == NULL) {
        abort(); /* out of memory, as in g_malloc0() */
    }
    run->verdict = verdict;
    history_end(&report->history, end_us);
    write_text(stream, "<p class=\"vehicle\"><code>", vehicle->name, "</code> ");
    write_text(stream, "", vehicle->title, "</p>\n");
    if (remarks != NULL && remarks[0] != '\0') {
        write_text(stream, "<pre>", remarks, "</pre>\n");
    }
    write_headlines(stream, &report->history);
    write_figure(stream, &report->history, report->setup);
    write_tables(stream, &report->history);
    fclose(stream);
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

void report_write(struct report *report, FILE *stream)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    write_text(stream, "<title>", report->title, "</title>\n");
    fprintf(stream, "<style>\n%s</style>\n</head>\n<body>\n",
            embedded_find("report", "report.css")->text);
    write_text(stream, "<h1>", report->title, "</h1>\n");
    if (report->runs->len > 1) {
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
    g_ptr_array_unref(report->runs);
    g_free(report->title);
    g_free(report);
}
