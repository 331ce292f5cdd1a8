#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"

static bool silenced;
static GPtrArray *kept_texts;

static void set_text(struct problem *problem, bool outside, const char *format, va_list arguments)
{
    /* Built aside, because the old text may be one of the arguments. */
    struct problem next = {.outside = outside};

    vsnprintf(next.text, sizeof next.text, format, arguments);
    *problem = next;
}

bool fail(struct problem *problem, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, false, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_outside(struct problem *problem, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, true, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(struct problem *problem, const char *file, long line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_text(problem, false, format, arguments);
    va_end(arguments);
    return fail_in(problem, file, line);
}

bool fail_in(struct problem *problem, const char *file, long line)
{
    bool outside = problem->outside;

    if (line > 0) {
        fail(problem, "%s:%ld: %s", file, line, problem->text);
    } else {
        fail(problem, "%s: %s", file, problem->text);
    }
    problem->outside = outside;
    return false;
}

void tell_user(const char *format, ...)
{
    struct problem message;
    va_list arguments;

    if (silenced) {
        return;
    }
    va_start(arguments, format);
    set_text(&message, false, format, arguments);
    va_end(arguments);
    defuse_for_terminal(message.text);
    fprintf(stderr, "fanecu: %s\n", message.text);
    if (kept_texts != NULL && kept_texts->len < TOLD_KEPT_MAX) {
        g_ptr_array_add(kept_texts, g_strdup(message.text));
    }
}

void tell_user_keep(GPtrArray *texts)
{
    kept_texts = texts;
}

void tell_user_nothing(void)
{
    silenced = true;
}

void tell_user_again(void)
{
    silenced = false;
}
