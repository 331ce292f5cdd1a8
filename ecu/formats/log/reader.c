#include "formats/log/reader.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/log/foreign.h"
#include "formats/log/interpreter.h"
#include "formats/log/scan.h"
#include "formats/log/stamps.h"

/* The years 2001 to 2096. */
#define UNIX_MS_FIRST INT64_C(1000000000000)
#define UNIX_MS_LAST INT64_C(4000000000000)

enum {
    LINES_BEFORE_FORMAT_MAX = 1000,
    SKIPPED_SHOWN = 10,
    QUOTED_BYTES = 72,
};

static const char formats_read[] = "the logs that can be read are candump's, Vector ASC, PEAK TRC "
                                   "and SavvyCAN CSV; python-can and SavvyCAN convert most others";

struct log_reader {
    struct log_request request;
    struct log_position position;
    struct interpreter interpreter;
    bool may_take_shortcut;
    struct quick_head head;
    bool has_frames; /* on any interface */
    bool has_wanted_frames;
    char other_ifaces[256];
    const char *advice; /* for a file that seems to be of a foreign format */
    /* Nothing is said until a frame is read, so that a file of the wrong kind gets one error. */
    struct {
        long line;
        char text[320]; /* the flaw, and the start of the line */
    } skipped[SKIPPED_SHOWN];
    long skipped_count;
    long told_count;
    struct lines lines;
};

static bool open_lines(struct log_reader *reader, struct problem *problem)
{
    struct source *source = source_open(reader->request.path, problem);
    struct lines *lines = &reader->lines;

    if (source == NULL || !lines_open(lines, source, problem)) {
        return false;
    }
    const char *advice = foreign_by_first_bytes(lines->next, (size_t)(lines->end - lines->next));

    return advice == NULL || fail(problem, "%s", advice);
}

struct log_reader *log_open(const struct log_request *request, struct problem *problem)
{
    struct log_reader *reader = g_malloc0(sizeof *reader);

    reader->request = *request;
    reader->position.name = strcmp(request->path, "-") == 0 ? "standard input" : request->path;
    if (!open_lines(reader, problem)) {
        fail_in(problem, reader->position.name, 0);
        log_close(reader);
        return NULL;
    }
    return reader;
}

static bool fail_as_unreadable(const struct log_reader *reader, struct problem *problem)
{
    const char *name = reader->position.name;

    if (reader->interpreter.read_line == NULL && reader->advice != NULL) {
        return fail_at(problem, name, 0, "%s", reader->advice);
    }
    if (reader->skipped_count == 0) {
        return fail_at(problem, name, 0, "it holds no frame: %s",
                       reader->position.line == 0 ? "it is empty"
                                                  : "only headers, events and blank lines");
    }
    const char *first = reader->skipped[0].text;

    if (reader->interpreter.read_line == NULL && g_str_has_prefix(first, title_flaw)) {
        return fail_at(problem, name, reader->skipped[0].line,
                       "no frame can be read in it; it starts%s\n  %s", first + strlen(title_flaw),
                       formats_read);
    }
    return fail_at(problem, name, reader->skipped[0].line,
                   "%s; no frame can be read in the rest either", first);
}

/* This and the take_ functions return whether the reading goes on. */
static bool report_skipped(struct log_reader *reader, struct problem *problem)
{
    if (reader->request.strict && reader->skipped_count > 0) {
        return fail_at(problem, reader->position.name, reader->skipped[0].line,
                       "%s; fix the line, or leave out --strict to skip it",
                       reader->skipped[0].text);
    }
    for (; reader->told_count < MIN(reader->skipped_count, SKIPPED_SHOWN); reader->told_count++) {
        tell_user("%s:%ld: line skipped: %s", reader->position.name,
                  reader->skipped[reader->told_count].line,
                  reader->skipped[reader->told_count].text);
    }
    return true;
}

static bool take_bad_line(struct log_reader *reader, const char *flaw, const char *line,
                          struct problem *problem)
{
    struct log_position *position = &reader->position;
    long index = reader->skipped_count++;

    if (reader->interpreter.read_line == NULL) {
        reader->advice = foreign_by_line(line, reader->advice);
    }
    position->bad_lines += flaw != title_flaw;
    if (index < SKIPPED_SHOWN) {
        const char *start = skip_blanks(line);
        size_t length = strcspn(start, "\r");

        reader->skipped[index].line = position->line;
        snprintf(reader->skipped[index].text, sizeof reader->skipped[index].text,
                 length > 0 ? "%s: \"%.*s%s\"" : "%s", flaw, (int)MIN(length, QUOTED_BYTES), start,
                 length > QUOTED_BYTES ? "..." : "");
    }
    return !reader->has_frames || report_skipped(reader, problem);
}

static bool settle_stamps(struct log_reader *reader, int64_t first_us, struct problem *problem)
{
    const char *name = reader->position.name;

    if (!lines_look_ahead(&reader->lines, STAMPS_JUDGED, problem)) {
        return fail_in(problem, name, 0);
    }
    enum stamp_style style = judge_stamps(first_us, reader->lines.next);

    if (style == STAMPS_ARE_GAPS) {
        reader->interpreter.dialect.stamps_are_gaps = true;
        reader->interpreter.dialect.clock_us = first_us;
        tell_user("%s: its times do not keep rising, so each is taken as the gap since the frame "
                  "before (candump -td)",
                  name);
    } else if (style == STAMPS_PERHAPS_FROM_START) {
        tell_user("%s: its times are taken to count from the start (candump -tz); if they are gaps "
                  "(-td), record it again with -l",
                  name);
    }
    return true;
}

static bool take_first_frame(struct log_reader *reader, const struct log_entry *entry,
                             struct problem *problem)
{
    reader->has_frames = true;
    if (reader->interpreter.lacks_asc_header) {
        tell_user("%s: it has no \"base\" line, so it is read as \"base hex  timestamps absolute\"",
                  reader->position.name);
    }
    if (reader->interpreter.read_line == read_savvycan_line && entry->time_us >= UNIX_MS_FIRST &&
        entry->time_us < UNIX_MS_LAST) {
        tell_user("%s: its stamps are read as microseconds, but look like Unix time in "
                  "milliseconds; if they are, add 000 to each",
                  reader->position.name);
    }
    return report_skipped(reader, problem) && (!reader->interpreter.stamp_may_be_gap ||
                                               settle_stamps(reader, entry->time_us, problem));
}

static void note_other_iface(struct log_reader *reader, const char *iface)
{
    char listed[LOG_IFACE_BYTES + 4];

    snprintf(listed, sizeof listed, " \"%s\"", iface);
    if (iface[0] != '\0' && strstr(reader->other_ifaces, listed) == NULL) {
        g_strlcat(reader->other_ifaces, listed, sizeof reader->other_ifaces);
    }
}

static bool is_wanted(const struct log_reader *reader, const struct log_entry *entry)
{
    return reader->request.iface == NULL || strcmp(entry->iface, reader->request.iface) == 0;
}

static bool finish(struct log_reader *reader, struct problem *problem)
{
    const char *name = reader->position.name;

    if (source_was_cut_off(reader->lines.source)) {
        reader->position.line++;
        if (!take_bad_line(reader, "the gzip file is cut off here", "", problem)) {
            return false;
        }
    }
    if (!reader->has_frames) {
        return fail_as_unreadable(reader, problem);
    }
    if (reader->skipped_count > SKIPPED_SHOWN) {
        tell_user("%s: %ld lines were skipped in all; only the first %d are shown", name,
                  reader->skipped_count, SKIPPED_SHOWN);
    }
    return reader->has_wanted_frames ||
           fail_at(problem, name, 0, "no frame is on \"%s\" (--iface); the log has%s",
                   reader->request.iface,
                   reader->other_ifaces[0] != '\0' ? reader->other_ifaces : " no interface names");
}

static bool take_frameless_line(struct log_reader *reader, enum line_kind kind, struct line line,
                                struct problem *problem)
{
    const struct log_position *position = &reader->position;

    if (kind == LINE_REFUSED) {
        return fail_at(problem, position->name, position->line, "%s",
                       reader->interpreter.dialect.flaw);
    }
    if (kind == LINE_BAD &&
        !take_bad_line(reader, reader->interpreter.dialect.flaw, line.text, problem)) {
        return false;
    }
    if (reader->interpreter.read_line == NULL &&
        (reader->skipped_count >= LINES_BEFORE_FORMAT_MAX || line.length > LOG_LINE_BYTES_MAX)) {
        return fail_as_unreadable(reader, problem);
    }
    return true;
}

/* Out of line, so that the shortcut below need not set up its stack frame. */
__attribute__((noinline)) static enum log_step
read_the_long_way(struct log_reader *reader, struct log_entry *entry, struct problem *problem)
{
    for (bool going = true; going;) {
        struct line line;
        enum lines_step step = lines_next(&reader->lines, &line, problem);

        if (step == LINES_END) {
            return finish(reader, problem) ? LOG_END : LOG_FAILED;
        }
        if (step == LINES_FAILED) {
            fail_in(problem, reader->position.name, 0);
            break;
        }
        reader->position.line++;

        enum line_kind kind = step == LINES_LINE
                                  ? interpret_line(&reader->interpreter, line, entry)
                                  : frame_unless(&reader->interpreter.dialect,
                                                 "it is longer than the limit of 16384 bytes");

        if (kind != LINE_FRAME) {
            going = take_frameless_line(reader, kind, line, problem);
        } else if (!reader->has_frames && !take_first_frame(reader, entry, problem)) {
            break;
        } else if (is_wanted(reader, entry)) {
            reader->has_wanted_frames = true;
            return LOG_FRAME;
        } else if (!reader->has_wanted_frames) {
            note_other_iface(reader, entry->iface);
        }
    }
    return LOG_FAILED;
}

enum log_step log_read(struct log_reader *reader, struct log_entry *entry, struct problem *problem)
{
    size_t length;

    while (reader->may_take_shortcut &&
           (length = quick_read_line(&reader->head, reader->lines.next, entry)) > 0) {
        reader->lines.next += length;
        reader->position.line++;
        if (is_wanted(reader, entry)) {
            return LOG_FRAME;
        }
    }
    enum log_step step = read_the_long_way(reader, entry, problem);

    reader->may_take_shortcut = reader->interpreter.read_line == read_candump_line &&
                                !reader->interpreter.dialect.stamps_are_gaps;
    return step;
}

const struct log_position *log_position(const struct log_reader *reader)
{
    return &reader->position;
}

void log_close(struct log_reader *reader)
{
    if (reader != NULL) {
        lines_close(&reader->lines);
        free(reader);
    }
}
