#include "scenario/results.h"

#include "base/escape.h"
#include "base/units.h"

#define JITTER_HINT                                                                                \
    "this is within 50 ms of the end of a time, so it may be the bus's jitter; --tolerance TIME "  \
    "allows for that"

/* Of a program's last lines, beside a failure. A sanitizer's report needs the larger number. */
enum {
    PRINTED_LINES = 20,
    PRINTED_LINES_AFTER_CRASH = 100,
};

static size_t printed_lines_shown(const struct outcome *outcome)
{
    return outcome->halted ? PRINTED_LINES_AFTER_CRASH : PRINTED_LINES;
}

/* NULL if it passed. */
static char *failure_text(const struct outcome *outcome, size_t printed_lines)
{
    if (outcome->failed_step == NULL) {
        return NULL;
    }
    GString *text = g_string_new("");

    g_string_printf(
        text, "%s:%ld: at %.3f s: %s\n  expected  %s\n  actual    %s\n",
        outcome->failed_step->file != NULL ? outcome->failed_step->file : outcome->scenario->path,
        outcome->failed_step->line, in_seconds(outcome->mismatch.time_us),
        outcome->failed_step->text, outcome->mismatch.expected, outcome->mismatch.actual);
    if (outcome->mismatch.may_be_jitter) {
        g_string_append(text, "  hint      " JITTER_HINT "\n");
    }
    if (outcome->faults[0] != '\0') {
        g_string_append_printf(text, "  faults    %s\n", outcome->faults);
    }
    g_string_append(text, outcome->change_count > 0 ? "  last changes\n" : "");
    for (size_t i = 0; i < outcome->change_count; i++) {
        const struct change *change = &outcome->changes[i];

        g_string_append_printf(text, "  %10.3f s  %s\n", in_seconds(change->time_us), change->text);
    }
    g_autofree char *printed = transcript_text(&outcome->printed, printed_lines);

    return g_string_free(g_string_append(text, printed), false);
}

static const char *cleared_codes_text(const struct outcome *outcome)
{
    return outcome->cleared_codes.text != NULL ? outcome->cleared_codes.text : "";
}

char *outcome_remarks(const struct outcome *outcome)
{
    g_autofree char *rest = outcome->failed_step != NULL
                                ? failure_text(outcome, TRANSCRIPT_LINES_MAX)
                                : transcript_text(&outcome->printed, TRANSCRIPT_LINES_MAX);

    return g_strconcat(outcome->scenario->warnings->str, cleared_codes_text(outcome), rest, NULL);
}

void print_outcome(FILE *stream, const struct outcome *outcome)
{
    g_autofree char *failure = failure_text(outcome, printed_lines_shown(outcome));

    printf_for_terminal(stream, "%s  %s (%s, %.1f s)\n%s", failure == NULL ? "pass" : "FAIL",
                        outcome->scenario->path, outcome->vehicle_name,
                        in_seconds(outcome->ended_us), failure != NULL ? failure : "");
}

void print_totals(FILE *stream, const struct suite_totals *totals)
{
    fprintf(stream, "%zu passed, %zu failed, in %.2f s\n", totals->passed, totals->failed,
            in_seconds(totals->took_us));
}

static json_t *printed_json(const struct outcome *outcome)
{
    json_t *lines = json_array();

    for (const GList *each = transcript_tail(&outcome->printed, printed_lines_shown(outcome));
         each != NULL; each = each->next) {
        const struct printed_line *line = each->data;

        json_array_append_new(lines,
                              json_pack("{sf ss so}", "time", in_seconds(line->time_us), "program",
                                        line->program, "text", json_text(line->text)));
    }
    return lines;
}

json_t *failure_json(const struct outcome *outcome)
{
    if (outcome->failed_step == NULL) {
        return json_null();
    }
    json_t *changes = json_array();

    for (size_t i = 0; i < outcome->change_count; i++) {
        const struct change *change = &outcome->changes[i];

        json_array_append_new(changes, json_pack("{sf so}", "time", in_seconds(change->time_us),
                                                 "text", json_text(change->text)));
    }
    return json_pack(
        "{so* sI so so so so ss* so*}", "file",
        outcome->failed_step->file != NULL ? json_text(outcome->failed_step->file) : NULL, "line",
        (json_int_t)outcome->failed_step->line, "step", json_text(outcome->failed_step->text),
        "expected", json_text(outcome->mismatch.expected), "actual",
        json_text(outcome->mismatch.actual), "changes", changes, "hint",
        outcome->mismatch.may_be_jitter ? JITTER_HINT : NULL, "printed",
        outcome->printed.total > 0 ? printed_json(outcome) : NULL);
}

json_t *outcome_json(const struct outcome *outcome)
{
    bool passed = outcome->failed_step == NULL;

    return json_pack("{so so sb sf so sO*}", "scenario", json_text(outcome->scenario->path),
                     "profile", json_text(outcome->vehicle_name), "passed", passed, "time",
                     in_seconds(passed ? outcome->ended_us : outcome->mismatch.time_us), "failure",
                     failure_json(outcome), "cleared_codes", outcome->cleared_codes.list);
}

json_t *totals_json(const struct suite_totals *totals)
{
    return json_pack("{s{sI sI}}", "summary", "passed", (json_int_t)totals->passed, "failed",
                     (json_int_t)totals->failed);
}

void junit_add_outcome(struct junit *junit, const struct outcome *outcome)
{
    g_autofree char *text = failure_text(outcome, printed_lines_shown(outcome));
    g_autofree char *printed = transcript_text(&outcome->printed, TRANSCRIPT_LINES_MAX);
    g_autofree char *output = g_strconcat(cleared_codes_text(outcome), printed, NULL);
    const char *type = outcome->halted ? "program" : "expectation";
    g_autofree char *message =
        text == NULL
            ? NULL
            : g_strdup_printf("line %ld: expected %s, actual %s", outcome->failed_step->line,
                              outcome->mismatch.expected, outcome->mismatch.actual);

    junit_add(junit,
              &(struct junit_case){outcome->vehicle_name, outcome->scenario->path, outcome->took_us,
                                   text != NULL ? type : NULL, message, text, .output = output});
}
