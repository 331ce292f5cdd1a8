#include "scenario/results.h"

#include "base/escape.h"
#include "base/units.h"

char *failure_text(const struct outcome *outcome)
{
    if (outcome->failed_step == NULL) {
        return NULL;
    }
    GString *text = g_string_new("");

    g_string_printf(
        text, "%s:%ld: at %.3f s: %s\n  expected  %s\n  actual    %s\n",
        outcome->failed_step->file != NULL ? outcome->failed_step->file : outcome->scenario->path,
        outcome->failed_step->line, in_seconds(outcome->ended_us), outcome->failed_step->text,
        outcome->mismatch.expected, outcome->mismatch.actual);
    if (outcome->faults[0] != '\0') {
        g_string_append_printf(text, "  faults    %s\n", outcome->faults);
    }
    g_string_append(text, outcome->change_count > 0 ? "  last changes\n" : "");
    for (size_t i = 0; i < outcome->change_count; i++) {
        const struct change *change = &outcome->changes[i];

        g_string_append_printf(text, "  %10.3f s  %s\n", in_seconds(change->time_us), change->text);
    }
    return g_string_free(text, false);
}

void print_outcome(FILE *stream, const struct outcome *outcome)
{
    g_autofree char *failure = failure_text(outcome);

    printf_for_terminal(stream, "%s  %s (%s, %.1f s)\n%s", failure == NULL ? "pass" : "FAIL",
                        outcome->scenario->path, outcome->vehicle_name,
                        in_seconds(outcome->ended_us), failure != NULL ? failure : "");
}

void print_totals(FILE *stream, const struct suite_totals *totals)
{
    fprintf(stream, "%zu passed, %zu failed, in %.2f s\n", totals->passed, totals->failed,
            in_seconds(totals->took_us));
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
        "{so* sI so so so so}", "file",
        outcome->failed_step->file != NULL ? json_text(outcome->failed_step->file) : NULL, "line",
        (json_int_t)outcome->failed_step->line, "step", json_text(outcome->failed_step->text),
        "expected", json_text(outcome->mismatch.expected), "actual",
        json_text(outcome->mismatch.actual), "changes", changes);
}

json_t *outcome_json(const struct outcome *outcome)
{
    bool passed = outcome->failed_step == NULL;

    return json_pack("{so so sb sf so}", "scenario", json_text(outcome->scenario->path), "profile",
                     json_text(outcome->vehicle_name), "passed", passed, "time",
                     in_seconds(outcome->ended_us), "failure", failure_json(outcome));
}

json_t *totals_json(const struct suite_totals *totals)
{
    return json_pack("{s{sI sI}}", "summary", "passed", (json_int_t)totals->passed, "failed",
                     (json_int_t)totals->failed);
}

void junit_add_outcome(struct junit *junit, const struct outcome *outcome)
{
    g_autofree char *text = failure_text(outcome);
    g_autofree char *message =
        text == NULL
            ? NULL
            : g_strdup_printf("line %ld: expected %s, actual %s", outcome->failed_step->line,
                              outcome->mismatch.expected, outcome->mismatch.actual);

    junit_add(junit,
              &(struct junit_case){outcome->vehicle_name, outcome->scenario->path, outcome->took_us,
                                   text != NULL ? "expectation" : NULL, message, text});
}
