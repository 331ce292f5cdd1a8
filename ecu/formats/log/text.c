#include "formats/log/text.h"

#include <math.h>
#include <stdio.h>

#include "core/can/instant.h"
#include "formats/log/tables/cells.h"
#include "formats/log/tables/dates.h"
#include "formats/log/tables/table.h"
#include "formats/log/text/clock_reading.h"
#include "formats/log/text/foreign.h"
#include "formats/log/text/interpreter.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/stamps.h"
#include "formats/log/text/survey.h"

enum {
    LINES_BEFORE_FORMAT_MAX = 1000,
    QUOTED_BYTES = 72,
};

struct text {
    struct log_reading *reading;
    bool may_take_shortcut;
    struct quick_head head;
    struct interpreter interpreter;
    int64_t shift_us;   /* added to every time */
    const char *advice; /* for a file that seems to be of a foreign format */
    struct lines lines;
};

static bool starts_as_text(const uint8_t *bytes)
{
    (void)bytes;
    return true;
}

static bool look_for_frame(void *found, const struct log_entry *entry)
{
    *(bool *)found = entry != NULL;
    return entry == NULL;
}

static bool starts_with_frames(const struct text *text)
{
    struct survey survey;
    bool found = false;

    survey_start(&survey, text->reading, NULL);
    survey_first_lines(&survey, &text->lines, look_for_frame, &found);
    interpreter_clear(&survey.interpreter);
    return found;
}

/* The other formats are known by one line, and a table only by several. */
static bool describe(struct text *text, struct problem *problem)
{
    struct log_reading *reading = text->reading;
    long headings_line = reading->request.headings_line;
    struct table_layout layout;

    /* A live candump is not kept waiting. */
    if (*skip_blanks(text->lines.next) == '(' && headings_line == 0) {
        return true;
    }
    if (!lines_look_ahead(&text->lines, TABLE_LINES_JUDGED, problem)) {
        return false;
    }
    if (table_find_layout(text->lines.next, headings_line, &layout)) {
        reading->is_table = true;
        text->interpreter.format = &table_lines;
        table_start(&text->interpreter.dialect, &layout);
        return true;
    }
    reading->is_of_no_kind = !starts_with_frames(text);
    return headings_line == 0 ? settle_clock_reading(reading, &text->lines, problem)
                              : fail(problem,
                                     "line %ld (--headings) is not the headings of a table, with "
                                     "rows of values below it",
                                     headings_line);
}

static bool open_text(void *state, struct log_reading *reading, struct problem *problem)
{
    struct text *text = state;
    struct lines *lines = &text->lines;

    text->reading = reading;
    text->interpreter.dialect.reading = reading;
    if (!lines_open(lines, reading->source, problem)) {
        return false;
    }
    const char *advice = foreign_by_first_bytes(lines->next, (size_t)(lines->end - lines->next));

    return advice == NULL ? describe(text, problem) : fail(problem, "%s", advice);
}

static bool fail_as_unknown(const struct text *text, struct problem *problem)
{
    const struct log_reading *reading = text->reading;
    const char *name = reading->position.name;

    if (text->advice != NULL) {
        return fail_at(problem, name, 0, "%s", text->advice);
    }
    if (g_str_has_prefix(reading->first_flaw, title_flaw)) {
        return fail_at(problem, name, reading->first_skipped_line,
                       "no frame can be read in it; it starts%s\n  %s",
                       reading->first_flaw + strlen(title_flaw), formats_read);
    }
    return fail_at(problem, name, reading->first_skipped_line,
                   "%s; no frame can be read in the rest either", reading->first_flaw);
}

/* This and the other take_ functions return whether the reading goes on. */
static bool take_bad_line(struct text *text, const char *flaw, const char *line,
                          struct problem *problem)
{
    const char *start = skip_blanks(line);
    size_t length = strcspn(start, "\r");
    char quoted[LOG_FLAW_BYTES];

    if (text->interpreter.format == NULL) {
        text->advice = foreign_by_line(line, text->advice);
    }
    text->reading->position.bad_lines -= flaw == title_flaw; /* it is told, but is no fault */
    snprintf(quoted, sizeof quoted, length > 0 ? "%s: \"%.*s%s\"" : "%s", flaw,
             (int)MIN(length, QUOTED_BYTES), start, length > QUOTED_BYTES ? "..." : "");
    return log_skip(text->reading, quoted, problem);
}

static bool take_frameless_line(struct text *text, enum line_kind kind, struct line line,
                                struct problem *problem)
{
    const struct log_reading *reading = text->reading;
    const char *flaw = text->interpreter.dialect.flaw;

    if (kind == LINE_REFUSED) {
        return fail_at(problem, reading->position.name, reading->position.line, "%s", flaw);
    }
    if (kind == LINE_BAD && !take_bad_line(text, flaw, line.text, problem)) {
        return false;
    }
    if (text->interpreter.format == NULL &&
        (reading->skipped_count >= LINES_BEFORE_FORMAT_MAX || line.length > LOG_LINE_BYTES_MAX)) {
        return fail_as_unknown(text, problem);
    }
    return true;
}

static bool take_end(struct text *text, struct problem *problem)
{
    struct log_reading *reading = text->reading;
    struct interpreter *interpreter = &text->interpreter;

    if (source_was_cut_off(reading->source) &&
        !log_skip_rest(reading, "the gzip file is cut off here", problem)) {
        return false;
    }
    if (!reading->has_frames && reading->skipped_count == 0) {
        return fail_at(problem, reading->position.name, 0, "it holds no frame: %s",
                       reading->position.line == 0 ? "it is empty"
                                                   : "only headers, events and blank lines");
    }
    log_sum_up_skipped(reading);
    return interpreter->format != NULL || fail_as_unknown(text, problem);
}

static bool settle_stamps(struct text *text, int64_t first_us, struct problem *problem)
{
    if (!lines_look_ahead(&text->lines, STAMPS_JUDGED, problem)) {
        return fail_in(problem, text->reading->position.name, 0);
    }
    enum stamp_style style = judge_stamps(first_us, text->lines.next);

    if (style == STAMPS_ARE_GAPS) {
        text->interpreter.dialect.stamps_are_gaps = true;
        text->interpreter.dialect.clock_us = first_us;
        log_warn(text->reading, "its times do not keep rising, so each is taken as the gap since "
                                "the frame before (candump -td); if not, add --stamps absolute");
    } else if (style == STAMPS_PERHAPS_FROM_START) {
        log_warn(text->reading, "its times are taken to count from the start (candump -tz); if "
                                "they are gaps (-td), add --stamps relative");
    }
    return true;
}

/* From the unit that the format has taken the stamps to be in, to the one that the user named. */
static int64_t in_named_unit(const struct text *text, int64_t time_us)
{
    int64_t named_ns = text->reading->request.time_unit_ns;
    int64_t own_ns = text->interpreter.format->unit_ns;

    if (named_ns == 0 || own_ns == 0) {
        return time_us;
    }
    if (named_ns < own_ns) {
        return time_us / (own_ns / named_ns);
    }
    int64_t factor = named_ns / own_ns;

    return CLAMP(time_us, -LOG_TIME_US_MAX / factor, LOG_TIME_US_MAX / factor) * factor;
}

static void take_date(struct log_reading *reading)
{
    struct cell_clock clock;

    if (!cell_clock(reading->date, &clock)) {
        return;
    }
    struct date date = date_of(clock.date);

    if (date.orders == 1U << DAY_FIRST) {
        reading->position.start_us =
            date.days[DAY_FIRST] * (NS_PER_DAY / NS_PER_US) + llround(clock.seconds * US_PER_S);
        reading->position.start_may_be_late = true;
    }
}

static bool take_first_frame(struct text *text, const struct log_entry *entry,
                             struct problem *problem)
{
    struct log_reading *reading = text->reading;
    const struct interpreter *interpreter = &text->interpreter;

    take_date(reading);
    if (entry->time_us < 0) {
        text->shift_us = -in_named_unit(text, entry->time_us);
        log_warn(reading, NEGATIVE_FIRST_STAMP);
    }
    if (interpreter->stamp_may_be_gap && reading->request.stamps == STAMPS_AS_FOUND &&
        !settle_stamps(text, entry->time_us, problem)) {
        return false;
    }
    reading->position.stamps_may_be_gaps = !reading->is_table &&
                                           reading->request.stamps == STAMPS_AS_FOUND &&
                                           !stamps_are_gaps(&interpreter->dialect);
    text->may_take_shortcut = interpreter->format == &candump_lines &&
                              !stamps_are_gaps(&interpreter->dialect) && text->shift_us == 0 &&
                              reading->request.time_unit_ns == 0;
    return true;
}

static enum log_step take_frame(struct text *text, struct log_entry *entry, struct problem *problem)
{
    if (!text->reading->has_frames && !take_first_frame(text, entry, problem)) {
        return LOG_FAILED;
    }
    entry->time_us = in_named_unit(text, entry->time_us) + text->shift_us;
    return LOG_FRAME;
}

static bool read_more(struct interpreter *interpreter, struct log_entry *entry)
{
    return interpreter->format != NULL && interpreter->format->read_more != NULL &&
           interpreter->format->read_more(&interpreter->dialect, entry);
}

/* Out of line, so that the shortcut below need not set up its stack frame. */
__attribute__((noinline)) static enum log_step
read_the_long_way(struct text *text, struct log_entry *entry, struct problem *problem)
{
    struct interpreter *interpreter = &text->interpreter;
    struct log_position *position = &text->reading->position;

    entry->fd_flags = 0;
    if (text->reading->is_table && position->line == 0 &&
        !table_prepare(&interpreter->dialect, &text->lines, problem)) {
        fail_in(problem, position->name, 0);
        return LOG_FAILED;
    }
    if (read_more(interpreter, entry)) {
        return take_frame(text, entry, problem);
    }
    for (;;) {
        struct line line;
        enum lines_step step = lines_next(&text->lines, &line, problem);

        interpreter->dialect.has_ended = step == LINES_END;
        if (step == LINES_END && read_more(interpreter, entry)) {
            return take_frame(text, entry, problem);
        }
        if (step == LINES_END) {
            return take_end(text, problem) ? LOG_END : LOG_FAILED;
        }
        if (step == LINES_FAILED) {
            fail_in(problem, position->name, 0);
            return LOG_FAILED;
        }
        position->line++;

        enum line_kind kind =
            step == LINES_LINE
                ? interpret_line(interpreter, line, entry)
                : frame_unless(&interpreter->dialect, "it is longer than the limit of 16384 bytes");

        if (kind == LINE_FRAME) {
            return take_frame(text, entry, problem);
        }
        if (!take_frameless_line(text, kind, line, problem)) {
            return LOG_FAILED;
        }
    }
}

static enum log_step read_text(void *state, struct log_entry *entry, struct problem *problem)
{
    struct text *text = state;
    size_t length =
        text->may_take_shortcut ? quick_read_line(&text->head, text->lines.next, entry) : 0;

    if (length == 0) {
        return read_the_long_way(text, entry, problem);
    }
    text->lines.next += length;
    text->reading->position.line++;
    return LOG_FRAME;
}

static void close_text(void *state)
{
    struct text *text = state;

    interpreter_clear(&text->interpreter);
    lines_close(&text->lines);
}

const struct log_format text_format = {
    .piece = "line",
    .starts = starts_as_text,
    .state_bytes = sizeof(struct text),
    .open = open_text,
    .read = read_text,
    .close = close_text,
};
