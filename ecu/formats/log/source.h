/* The bytes of a file or of standard input, unpacked if they are gzip. A terminal is shown how much
 * of a long one has been read. */
#pragma once

#include <sys/types.h>

#include "base/problem.h"

struct source;

/* "-" is standard input. Returns NULL after a problem. No problem here names the file. */
struct source *source_open(const char *path, struct problem *problem);

/* Waits only until there is something. Returns 0 at the end, and -1 after a problem. */
ssize_t source_read(struct source *source, char *bytes, size_t room, struct problem *problem);

/* After the end: whether it came in the middle of a gzip stream. */
bool source_was_cut_off(const struct source *source);

void source_close(struct source *source);
