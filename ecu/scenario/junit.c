#include "scenario/junit.h"

#include <glib.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/replacement.h"
#include "base/units.h"

/* The totals come first in the file, so the cases wait in memory. */
struct junit {
    FILE *cases;
    char *text;
    size_t bytes;
    size_t count;
    size_t failures;
    size_t skipped;
    int64_t took_us;
};

struct junit *junit_new(void)
{
    struct junit *junit = g_new0(struct junit, 1);

    junit->cases = open_memstream(&junit->text, &junit->bytes);
    g_assert(junit->cases != NULL);
    return junit;
}

void junit_add(struct junit *junit, const struct junit_case *test_case)
{
    FILE *stream = junit->cases;
    bool has_output = test_case->output != NULL && test_case->output[0] != '\0';

    junit->count++;
    junit->took_us += test_case->took_us;
    fputs("    <testcase", stream);
    print_attribute(stream, "classname", test_case->classname);
    print_attribute(stream, "name", test_case->name);
    if (!test_case->is_no_file) {
        print_attribute(stream, "file", test_case->name);
    }
    fprintf(stream, " time=\"%.3f\"", in_seconds(test_case->took_us));
    if (test_case->failure_type == NULL && test_case->skipped == NULL && !has_output) {
        fputs("/>\n", stream);
        return;
    }
    fputs(">\n", stream);
    if (test_case->failure_type != NULL) {
        junit->failures++;
        fputs("      <failure", stream);
        print_attribute(stream, "type", test_case->failure_type);
        print_attribute(stream, "message", test_case->message);
        fputc('>', stream);
        print_for_markup(stream, test_case->text);
        fputs("</failure>\n", stream);
    }
    if (test_case->skipped != NULL) {
        junit->skipped++;
        fputs("      <skipped", stream);
        print_attribute(stream, "message", test_case->skipped);
        fputs("/>\n", stream);
    }
    if (has_output) {
        fputs("      <system-out>", stream);
        print_for_markup(stream, test_case->output);
        fputs("</system-out>\n", stream);
    }
    fputs("    </testcase>\n", stream);
}

void junit_write(const struct junit *junit, FILE *stream)
{
    g_autofree char *totals =
        g_strdup_printf("name=\"fanecu\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"%.3f\"",
                        junit->count, junit->failures, in_seconds(junit->took_us));
    g_autofree char *skipped =
        junit->skipped > 0 ? g_strdup_printf(" skipped=\"%zu\"", junit->skipped) : g_strdup("");

    fflush(junit->cases);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" REPORT_MARK "\n"
            "<testsuites %s>\n  <testsuite %s%s>\n%s  </testsuite>\n</testsuites>\n",
            totals, totals, skipped, junit->text);
}

void junit_free(struct junit *junit)
{
    if (junit != NULL) {
        fclose(junit->cases);
        free(junit->text);
        g_free(junit);
    }
}
