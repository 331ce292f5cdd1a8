/* Reads a line field by field, for the CSV formats, as written or as a spreadsheet saves them. */
#pragma once

#include "formats/log/text/format.h"
#include "formats/log/text/words.h"

#define FIELD_SEPARATORS ",;\t|"

enum {
    FIELDS_MAX = LOG_COLUMNS_MAX + FRAME_FD_BYTES,
};

/* Without their quotes, and the blanks around them. */
struct fields {
    struct word words[FIELDS_MAX];
    size_t count;
};

/* Leaves *at NULL after the last. */
struct word take_field(const char **at, char separator);
void split_fields(const char *line, char separator, struct fields *fields);

/* A spreadsheet may add ".0". ".000" is not taken for that, because it could be thousands. */
struct word without_zero_fraction(struct word word);

/* Any number of that unit, with a decimal point or comma, to the nearest microsecond. */
bool word_time(struct word word, int64_t unit_ns, int64_t *time_us);

/* `read_header` sets the dialect's separator, and `read_row` returns a flaw or NULL. */
enum line_kind read_csv_line(struct dialect *dialect, const char *line, struct log_entry *entry,
                             bool (*read_header)(struct dialect *, const char *),
                             const char *(*read_row)(struct dialect *, const struct fields *,
                                                     struct log_entry *));
