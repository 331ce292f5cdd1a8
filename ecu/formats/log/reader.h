/* Reads a log from start to end, in constant memory: open it, bind the columns of a table, read.
 * Its format, compression and encoding are
 * told from its content. The reader itself tells the user of bad lines, and shows its progress
 * on a terminal. */
#pragma once

#include "formats/log/common/reading.h"

struct log_reader;

/* What the request points to must outlive the reader. Returns NULL after a problem. */
struct log_reader *log_open(const struct log_request *request, struct problem *problem);

bool log_is_table(const struct log_reader *reader);

/* Its start shows neither a table nor a frame, as that of an empty file. */
bool log_is_of_no_kind(const struct log_reader *reader);

/* Before the first read, which refuses a table that has none. There are TABLE_COLUMN_COUNT of them,
 * and they must outlive the reader. */
void log_bind_columns(struct log_reader *reader, const struct table_column *columns);

/* In the place of binding and reading. Clear the names after a problem too. */
bool log_table_names(struct log_reader *reader, struct table_names *names, struct problem *problem);
void table_names_clear(struct table_names *names);

/* Times are as the log gives them, so they can step back; stamps that count from the line before
 * have been added up. */
enum log_step log_read(struct log_reader *reader, struct log_entry *entry, struct problem *problem);

/* It stays up to date until the reader is closed. */
const struct log_position *log_position(const struct log_reader *reader);

/* Takes NULL too. */
void log_close(struct log_reader *reader);
