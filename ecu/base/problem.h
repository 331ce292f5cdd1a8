/* Errors and warnings for people. A message says where, what, and what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum problem_kind {
    PROBLEM_INPUT,   /* what the user typed or gave */
    PROBLEM_BINDING, /* that too: --input names a signal that is not there */
    PROBLEM_OUTSIDE, /* the bus or the disk failed */
};

struct problem {
    char text[2048];
    enum problem_kind kind;
};

/* All of these return false, for `return fail(problem, ...)`. */
bool fail(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);
bool fail_outside(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);
bool fail_at(struct problem *problem, const char *file, long line, const char *format, ...)
    PRINTF_LIKE(4);

/* Puts "FILE:LINE: " before a problem that is already set; "FILE: " if the line is 0. */
bool fail_in(struct problem *problem, const char *file, long line);

enum warning_kind {
    WARNING_GENERAL,
    WARNING_SKIPPED, /* it quotes one unreadable line or frame */
};

struct warning {
    enum warning_kind kind;
    char text[];
};

/* The caller frees it, with g_free. */
struct warning *warning_new(enum warning_kind kind, const char *text);

/* Prints "fanecu: MESSAGE" on standard error, with anything that a terminal would obey defused. */
void tell_user(const char *format, ...) PRINTF_LIKE(1);
void tell_user_of(enum warning_kind kind, const char *text);

enum {
    TOLD_KEPT_MAX = 100,
};

/* Until it is called with NULL, the list also gets a struct warning for each message, up to that
 * many. Not for use while another thread runs. */
void tell_user_keep(GPtrArray *warnings);

/* Silences tell_user, for fuzzers and for trials. */
void tell_user_nothing(void);
void tell_user_again(void);
