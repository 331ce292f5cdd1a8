#include "formats/log/reader.h"

#include <stdio.h>
#include <string.h>

#include "formats/log/binary/binary.h"
#include "formats/log/tables/table_column.h"
#include "formats/log/text.h"

/* Text takes whatever the others leave. */
static const struct log_format *const formats[] = {&blf_format, &mf4_format, &pcap_format,
                                                   &text_format};

struct log_reader {
    struct log_reading reading;
    const struct log_format *format;
    void *state;
    bool takes_any_frame; /* there is nothing left to check on one */
    bool has_wanted_frames;
    char other_ifaces[256];
};

static bool open_format(struct log_reader *reader, struct problem *problem)
{
    struct log_reading *reading = &reader->reading;
    uint8_t magic[LOG_MAGIC_BYTES] = {0};
    const uint8_t *bytes;
    ssize_t count = source_peek(reading->source, sizeof magic, &bytes, problem);

    if (count < 0) {
        return false;
    }
    memcpy(magic, bytes, MIN((size_t)count, sizeof magic));
    for (size_t i = 0; reader->format == NULL; i++) {
        reader->format = formats[i]->starts(magic) ? formats[i] : NULL;
    }
    if (reader->format != &text_format &&
        (reading->request.time_unit_ns != 0 || reading->request.stamps != STAMPS_AS_FOUND)) {
        log_warn(reading,
                 "a binary log states its own times, so --time-unit and --stamps are not used");
    }
    reading->piece = reader->format->piece;
    reader->state = g_malloc0(reader->format->state_bytes);
    return reader->format->open(reader->state, reading, problem);
}

struct log_reader *log_open(const struct log_request *request, struct problem *problem)
{
    struct log_reader *reader = g_new0(struct log_reader, 1);
    struct log_reading *reading = &reader->reading;

    reading->request = *request;
    reading->position.name = strcmp(request->path, "-") == 0 ? "standard input" : request->path;
    reading->held_warnings = g_ptr_array_new_with_free_func(g_free);
    reading->source = source_open(request->path, problem);
    if (reading->source == NULL || !open_format(reader, problem)) {
        fail_in(problem, reading->position.name, 0);
        log_close(reader);
        return NULL;
    }
    return reader;
}

bool log_is_table(const struct log_reader *reader)
{
    return reader->reading.is_table;
}

bool log_is_of_no_kind(const struct log_reader *reader)
{
    return reader->reading.is_of_no_kind;
}

void log_bind_columns(struct log_reader *reader, const struct table_column *columns)
{
    reader->reading.columns = columns;
}

bool log_table_names(struct log_reader *reader, struct table_names *names, struct problem *problem)
{
    static const struct table_column none[TABLE_COLUMN_COUNT];
    struct log_entry entry;

    *names = (struct table_names){0};
    reader->reading.wanted_names = names;
    log_bind_columns(reader, none);
    log_read(reader, &entry, problem); /* with no column it finds no frame, and fails in the end */
    return names->names != NULL;
}

void table_names_clear(struct table_names *names)
{
    g_clear_pointer(&names->names, g_ptr_array_unref);
    g_clear_pointer(&names->units, g_ptr_array_unref);
}

static void note_other_iface(struct log_reader *reader, const char *iface)
{
    char listed[LOG_IFACE_BYTES + 4];

    snprintf(listed, sizeof listed, " \"%s\"", iface);
    if (iface[0] != '\0' && strstr(reader->other_ifaces, listed) == NULL) {
        g_strlcat(reader->other_ifaces, listed, sizeof reader->other_ifaces);
    }
}

static bool finish(struct log_reader *reader, struct problem *problem)
{
    struct log_reading *reading = &reader->reading;
    const char *name = reading->position.name;

    if (!reading->has_frames && reading->skipped_count > 0) {
        return fail_at(problem, name, reading->first_skipped_line,
                       "%s; no frame can be read in the rest either", reading->first_flaw);
    }
    if (!reading->has_frames) {
        return fail_at(problem, name, 0, "it holds no CAN frame");
    }
    return reader->has_wanted_frames ||
           fail_at(problem, name, 0, "no frame is on \"%s\" (--iface); the log has%s",
                   reading->request.iface,
                   reader->other_ifaces[0] != '\0' ? reader->other_ifaces : " no interface names");
}

/* Out of line, so that log_read need not set up its stack frame. */
__attribute__((noinline)) static enum log_step
read_and_check(struct log_reader *reader, struct log_entry *entry, struct problem *problem)
{
    const char *iface = reader->reading.request.iface;
    enum log_step step;

    while ((step = reader->format->read(reader->state, entry, problem)) == LOG_FRAME) {
        if (!reader->reading.has_frames && !log_take_first_frame(&reader->reading, problem)) {
            return LOG_FAILED;
        }
        if (iface == NULL || strcmp(entry->iface, iface) == 0) {
            reader->has_wanted_frames = true;
            reader->takes_any_frame = iface == NULL;
            return LOG_FRAME;
        }
        if (!reader->has_wanted_frames) {
            note_other_iface(reader, entry->iface);
        }
    }
    return step == LOG_END && finish(reader, problem) ? LOG_END : LOG_FAILED;
}

enum log_step log_read(struct log_reader *reader, struct log_entry *entry, struct problem *problem)
{
    return reader->takes_any_frame ? reader->format->read(reader->state, entry, problem)
                                   : read_and_check(reader, entry, problem);
}

const struct log_position *log_position(const struct log_reader *reader)
{
    return &reader->reading.position;
}

void log_close(struct log_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    if (reader->format != NULL) {
        reader->format->close(reader->state);
    }
    if (reader->reading.source != NULL) {
        source_close(reader->reading.source);
    }
    g_ptr_array_unref(reader->reading.held_warnings);
    g_free(reader->state);
    g_free(reader);
}
