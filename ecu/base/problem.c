#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"

static bool silenced;
static GPtrArray *kept_warnings;

static void set_text(struct problem *problem, enum problem_kind kind, const char *format,
                     va_list arguments)
{
    /* Built aside, because the old text may be one of the arguments. */
    struct problem next = {.kind = kind};

    vsnprintf(next.text, sizeof next.text, format, arguments);
    *problem = next;
}

bool fail(struct problem *problem, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, PROBLEM_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_outside(struct problem *problem, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, PROBLEM_OUTSIDE, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(struct problem *problem, const char *file, long line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, PROBLEM_INPUT, format, arguments);
    va_end(arguments);
    return fail_in(problem, file, line);
}

bool fail_in(struct problem *problem, const char *file, long line)
{
    enum problem_kind kind = problem->kind;

    if (line > 0) {
        fail(problem, "%s:%ld: %s", file, line, problem->text);
    } else {
        fail(problem, "%s: %s", file, problem->text);
    }
    problem->kind = kind;
    return false;
}

struct warning *warning_new(enum warning_kind kind, const char *text)
{
    size_t text_bytes = strlen(text) + 1;
    struct warning *warning = g_malloc(sizeof *warning + text_bytes);

    warning->kind = kind;
    memcpy(warning->text, text, text_bytes);
    return warning;
}

void tell_user_of(enum warning_kind kind, const char *text)
{
    if (silenced) {
        return;
    }
    g_autofree struct warning *warning = warning_new(kind, text);

    defuse_for_terminal(warning->text);
    fprintf(stderr, "fanecu: %s\n", warning->text);
    if (kept_warnings != NULL && kept_warnings->len < TOLD_KEPT_MAX) {
        g_ptr_array_add(kept_warnings, g_steal_pointer(&warning));
    }
}

void tell_user(const char *format, ...)
{
    struct problem message;
    va_list arguments;

    va_start(arguments, format);
    set_text(&message, PROBLEM_INPUT, format, arguments);
    va_end(arguments);
    tell_user_of(WARNING_GENERAL, message.text);
}

void tell_user_keep(GPtrArray *warnings)
{
    kept_warnings = warnings;
}

void tell_user_nothing(void)
{
    silenced = true;
}

void tell_user_again(void)
{
    silenced = false;
}
