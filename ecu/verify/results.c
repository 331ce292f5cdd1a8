#include "verify/results.h"

#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"
#include "verify/script.h"

enum {
    NAME_WIDTH_MAX = 42,
    EXPECTED_WIDTH_MAX = 38,
    SCRIPT_LINES_MAX = 60, /* of one that is only shown */
};

static const struct check *check_at(const struct verification *verification, size_t place)
{
    return verification->checks->pdata[place];
}

size_t count_checks(const struct verification *verification, enum check_verdict verdict)
{
    size_t count = 0;

    for (size_t i = 0; i < verification->checks->len; i++) {
        count += check_at(verification, i)->verdict == verdict;
    }
    return count;
}

static char *failure_script(struct verification *verification, const struct check *check)
{
    return check->verdict == CHECK_FAIL && check->exhibits->len > 0
               ? script_of(&verification->inquiry, check, check->exhibits->pdata[0])
               : NULL;
}

static void append_script(GString *text, struct verification *verification,
                          const struct check *check, const char *indent)
{
    g_autofree char *script = failure_script(verification, check);
    g_auto(GStrv) lines = g_strsplit(script != NULL ? script : "", "\n", SCRIPT_LINES_MAX + 1);

    for (size_t i = 0; lines[i] != NULL && lines[i][0] != '\0'; i++) {
        g_string_append_printf(text, "%s%s\n", indent,
                               i < SCRIPT_LINES_MAX ? lines[i] : "# --save FOLDER writes the rest");
    }
}

char *checks_text(struct verification *verification)
{
    GString *text = g_string_new(NULL);
    int name_width = 0;
    int expected_width = 0;

    for (size_t i = 0; i < verification->checks->len; i++) {
        name_width = MAX(name_width, (int)strlen(check_at(verification, i)->name));
        expected_width = MAX(expected_width, (int)strlen(check_at(verification, i)->expected));
    }
    for (size_t i = 0; i < verification->checks->len; i++) {
        const struct check *check = check_at(verification, i);

        g_string_append_printf(
            text, "%-8s %-*s  %-*s  %s%s\n",
            check->verdict == CHECK_FAIL ? "FAIL" : check_verdict_word(check->verdict),
            MIN(name_width, NAME_WIDTH_MAX), check->name, MIN(expected_width, EXPECTED_WIDTH_MAX),
            check->expected, check->verdict == CHECK_SKIPPED ? "" : "measured: ", check->measured);
        if (check->is_shrunk) {
            append_script(text, verification, check, "           ");
        }
    }
    return g_string_free(text, false);
}

char *checks_summary(const struct verification *verification)
{
    const struct player *player = &verification->inquiry.player;

    return g_strdup_printf(
        "%zu passed, %zu failed, %zu differ%s, %zu skipped; %s of the ECU's time, in %zu run%s%s",
        count_checks(verification, CHECK_PASS), count_checks(verification, CHECK_FAIL),
        count_checks(verification, CHECK_DIFFERS),
        count_checks(verification, CHECK_DIFFERS) == 1 ? "s" : "",
        count_checks(verification, CHECK_SKIPPED), duration_text(player->played_us).text,
        player->run_count, plural((long)player->run_count),
        player->interrupted ? "; interrupted, so the other checks were not run" : "");
}

void print_checks_json(FILE *stream, struct verification *verification)
{
    const struct player *player = &verification->inquiry.player;

    for (size_t i = 0; i < verification->checks->len; i++) {
        const struct check *check = check_at(verification, i);
        g_autofree char *script = failure_script(verification, check);

        print_json_line(stream, json_pack("{so ss so so so so}", "check", json_text(check->name),
                                          "verdict", check_verdict_word(check->verdict), "expected",
                                          json_text(check->expected), "measured",
                                          json_text(check->measured), "value",
                                          json_real_or_null(check->value), "scenario",
                                          script != NULL ? json_text(script) : json_null()));
    }
    print_json_line(stream,
                    json_pack("{s{si si si si sf sb}}", "summary", "passed",
                              (int)count_checks(verification, CHECK_PASS), "failed",
                              (int)count_checks(verification, CHECK_FAIL), "differs",
                              (int)count_checks(verification, CHECK_DIFFERS), "skipped",
                              (int)count_checks(verification, CHECK_SKIPPED), "time",
                              in_seconds(player->played_us), "interrupted", player->interrupted));
}

static const char *printed_in(const struct check *check)
{
    const struct exhibit *exhibit = check->exhibits->len > 0 ? check->exhibits->pdata[0] : NULL;

    return exhibit != NULL && exhibit->run != NULL ? exhibit->run->printed : "";
}

char *describe_failed_check(struct verification *verification, const struct check *check)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "expected  %s\nmeasured  %s\n\n", check->expected, check->measured);
    append_script(text, verification, check, "");
    g_string_append(text, printed_in(check));
    return g_string_free(text, false);
}

void junit_add_checks(struct junit *junit, struct verification *verification)
{
    const char *profile = verification->inquiry.vehicle->name;

    for (size_t i = 0; i < verification->checks->len; i++) {
        const struct check *check = check_at(verification, i);
        bool failed = check->verdict == CHECK_FAIL;
        g_autofree char *text = failed ? describe_failed_check(verification, check) : NULL;
        g_autofree char *line =
            g_strdup_printf("%s: expected %s, measured %s", check_verdict_word(check->verdict),
                            check->expected, check->measured);
        bool skipped = check->verdict == CHECK_SKIPPED;

        junit_add(junit, &(struct junit_case){.classname = profile,
                                              .name = check->name,
                                              .is_no_file = true,
                                              .took_us = check->took_us,
                                              .failure_type = failed ? "check" : NULL,
                                              .message = line,
                                              .text = text,
                                              .output = failed || skipped ? NULL : line,
                                              .skipped = skipped ? check->measured : NULL});
    }
    if (verification->inquiry.player.interrupted) {
        junit_add(junit, &(struct junit_case){.classname = profile,
                                              .name = "interrupted",
                                              .is_no_file = true,
                                              .failure_type = "interrupted",
                                              .message = "the other checks were not run",
                                              .text = ""});
    }
}
