#include "scenario/results.h"

#include "base/escape.h"
#include "base/units.h"

size_t count_failures(struct results results)
{
    size_t failures = 0;

    for (size_t i = 0; i < results.count; i++) {
        failures += results.outcomes[i].failed_step != NULL;
    }
    return failures;
}

static int64_t total_took_us(struct results results)
{
    int64_t took_us = 0;

    for (size_t i = 0; i < results.count; i++) {
        took_us += results.outcomes[i].took_us;
    }
    return took_us;
}

char *failure_text(const struct outcome *outcome)
{
    if (outcome->failed_step == NULL) {
        return NULL;
    }
    GString *text = g_string_new("");

    g_string_printf(text, "%s:%ld: at %.3f s: %s\n  expected  %s\n  actual    %s\n%s",
                    outcome->scenario->path, outcome->failed_step->line,
                    in_seconds(outcome->ended_us), outcome->failed_step->text,
                    outcome->mismatch.expected, outcome->mismatch.actual,
                    outcome->change_count > 0 ? "  last changes\n" : "");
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

void print_totals(FILE *stream, struct results results)
{
    size_t failures = count_failures(results);

    fprintf(stream, "%zu passed, %zu failed, in %.2f s\n", results.count - failures, failures,
            in_seconds(total_took_us(results)));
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
    return json_pack("{sI so so so so}", "line", (json_int_t)outcome->failed_step->line, "step",
                     json_text(outcome->failed_step->text), "expected",
                     json_text(outcome->mismatch.expected), "actual",
                     json_text(outcome->mismatch.actual), "changes", changes);
}

json_t *outcome_json(const struct outcome *outcome)
{
    bool passed = outcome->failed_step == NULL;

    return json_pack("{so so sb sf so}", "scenario", json_text(outcome->scenario->path), "profile",
                     json_text(outcome->vehicle_name), "passed", passed, "time",
                     in_seconds(outcome->ended_us), "failure", failure_json(outcome));
}

json_t *totals_json(struct results results)
{
    size_t failures = count_failures(results);

    return json_pack("{s{sI sI}}", "summary", "passed", (json_int_t)(results.count - failures),
                     "failed", (json_int_t)failures);
}

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    print_for_markup(stream, value);
    fputc('"', stream);
}

static void write_test_case(FILE *stream, const struct outcome *outcome)
{
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", outcome->vehicle_name);
    write_attribute(stream, "name", outcome->scenario->path);
    write_attribute(stream, "file", outcome->scenario->path);
    fprintf(stream, " time=\"%.3f\"", in_seconds(outcome->took_us));
    if (outcome->failed_step == NULL) {
        fputs("/>\n", stream);
        return;
    }
    g_autofree char *failure = failure_text(outcome);
    g_autofree char *message =
        g_strdup_printf("line %ld: expected %s, actual %s", outcome->failed_step->line,
                        outcome->mismatch.expected, outcome->mismatch.actual);

    fputs(">\n      <failure type=\"expectation\"", stream);
    write_attribute(stream, "message", message);
    fputc('>', stream);
    print_for_markup(stream, failure);
    fputs("</failure>\n    </testcase>\n", stream);
}

static void open_group(FILE *stream, const char *tag, struct results results)
{
    fprintf(stream,
            "%s name=\"fanecu\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"%.3f\">\n", tag,
            results.count, count_failures(results), in_seconds(total_took_us(results)));
}

void write_junit(FILE *stream, struct results results)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    open_group(stream, "<testsuites", results);
    open_group(stream, "  <testsuite", results);
    for (size_t i = 0; i < results.count; i++) {
        write_test_case(stream, &results.outcomes[i]);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
