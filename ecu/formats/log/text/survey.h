/* Reads a text log ahead of its time, to settle what one line cannot. It tells the user nothing. */
#pragma once

#include "formats/log/text/interpreter.h"

/* It points into itself, so it is not copied. */
struct survey {
    struct log_reading reading;
    struct interpreter interpreter;
};

/* With a NULL format, the lines tell it. interpreter_clear ends it. */
void survey_start(struct survey *survey, const struct log_reading *reading,
                  const struct line_format *format);

/* Returns whether it wants more. The entry is NULL for a line that holds no frame. */
typedef bool survey_taker(void *context, const struct log_entry *entry);

/* Both need lines of which none has been read, and leave them so. The first goes through those that
 * wait in the buffer, and the second through the whole log. */
void survey_first_lines(struct survey *survey, const struct lines *lines, survey_taker *take,
                        void *context);
bool survey_all_lines(struct survey *survey, struct lines *lines, survey_taker *take, void *context,
                      struct problem *problem);
