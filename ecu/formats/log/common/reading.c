#include "formats/log/common/reading.h"

#include <stdarg.h>

enum {
    SKIPPED_SHOWN = 10,
};

/* Frees the text. */
static void hold_warning(struct log_reading *reading, enum warning_kind kind, char *text)
{
    g_ptr_array_add(reading->held_warnings, warning_new(kind, text));
    g_free(text);
}

static void tell_held_warnings(struct log_reading *reading)
{
    while (reading->has_frames && reading->held_warnings->len > 0) {
        g_autofree struct warning *warning = g_ptr_array_steal_index(reading->held_warnings, 0);

        tell_user_of(warning->kind, warning->text);
    }
}

void log_warn(struct log_reading *reading, const char *format, ...)
{
    va_list arguments;

    if (reading->held_warnings == NULL) {
        return;
    }
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    hold_warning(reading, WARNING_GENERAL, g_strdup_printf("%s: %s", reading->position.name, text));
    tell_held_warnings(reading);
}

static bool report_skipped(struct log_reading *reading, struct problem *problem)
{
    if (reading->request.strict && reading->has_frames && reading->skipped_count > 0) {
        return fail_at(problem, reading->position.name, reading->first_skipped_line,
                       "%s; fix the %s, or leave out --strict to skip it", reading->first_flaw,
                       reading->piece);
    }
    tell_held_warnings(reading);
    return true;
}

static bool skip(struct log_reading *reading, const char *flaw, bool shown, struct problem *problem)
{
    struct log_position *position = &reading->position;

    position->bad_lines++;
    if (reading->skipped_count++ == 0) {
        reading->first_skipped_line = position->line;
        g_strlcpy(reading->first_flaw, flaw, sizeof reading->first_flaw);
    }
    if (shown) {
        hold_warning(reading, WARNING_SKIPPED,
                     g_strdup_printf("%s:%ld: %s skipped: %s", position->name, position->line,
                                     reading->piece, flaw));
    }
    return report_skipped(reading, problem);
}

bool log_skip(struct log_reading *reading, const char *flaw, struct problem *problem)
{
    return skip(reading, flaw, reading->skipped_count < SKIPPED_SHOWN, problem);
}

bool log_skip_rest(struct log_reading *reading, const char *flaw, struct problem *problem)
{
    reading->position.line++;
    return skip(reading, flaw, true, problem);
}

bool log_take_first_frame(struct log_reading *reading, struct problem *problem)
{
    reading->has_frames = true;
    return report_skipped(reading, problem);
}

void log_sum_up_skipped(struct log_reading *reading)
{
    if (reading->skipped_count > SKIPPED_SHOWN) {
        log_warn(reading, "%ld %ss were skipped in all; only the first %d are shown",
                 reading->skipped_count, reading->piece, SKIPPED_SHOWN);
    }
}
