/* The last lines that a run's programs printed, each with the bench's time. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct printed_line {
    int64_t time_us;
    char *program; /* "ECU", "peer" or "peer 2" */
    char *text;
};

/* Starts from all zeroes. */
struct transcript {
    GQueue lines; /* of struct printed_line, oldest first */
    size_t total;
};

enum {
    TRANSCRIPT_LINES_MAX = 500,
};

/* A bench observer's `printed`. */
void transcript_add(void *transcript, int64_t time_us, const char *program, const char *text);
void transcript_clear(struct transcript *transcript);

/* The first of its last `count` lines; NULL if it has none. */
const GList *transcript_tail(const struct transcript *transcript, size_t count);

/* Those lines, under a heading; empty if it has none. The caller frees it. */
char *transcript_text(const struct transcript *transcript, size_t count);
