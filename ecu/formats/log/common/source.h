/* The bytes of a file or of standard input, unpacked if they are gzip. A terminal is shown how much
 * of a long one has been read. Every output is flushed before a read that would wait. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/problem.h"

enum {
    SOURCE_PEEK_BYTES_MAX = 64 * 1024,
};

struct source;

/* "-" is standard input. Returns NULL after a problem. No problem here names the file. */
struct source *source_open(const char *path, struct problem *problem);

/* Waits only until there is something. Returns 0 at the end, and -1 after a problem. */
ssize_t source_read(struct source *source, char *bytes, size_t room, struct problem *problem);

/* Shows what comes next, until the next call: `count` bytes or more, and fewer only at the end.
 * Returns how many, or -1 after a problem. source_drop moves past bytes that were shown. */
ssize_t source_peek(struct source *source, size_t count, const uint8_t **bytes,
                    struct problem *problem);
void source_drop(struct source *source, size_t count);

/* For a format that links back and forth, before anything is dropped: a descriptor for pread, which
 * the source closes. What is piped or packed is first copied to a temporary file. -1 after a
 * problem. */
int source_as_file(struct source *source, uint64_t *size, struct problem *problem);

/* Starts again from the first byte. A pipe is copied to a temporary file, so the first call must
 * come while only its start has been read. */
bool source_rewind(struct source *source, struct problem *problem);

/* After the end: whether it came in the middle of a gzip stream. */
bool source_was_cut_off(const struct source *source);

void source_close(struct source *source);

/* Whether so much may be put in TMPDIR for a file of `packed_bytes`: 4 GiB, and no more than 64 MiB
 * and a hundred times the file. A log packs to between a third and a thirtieth. */
bool check_temporary_bytes(uint64_t bytes, uint64_t packed_bytes, struct problem *problem);

/* In TMPDIR, with no name. Returns -1 after a problem. */
int open_temporary_file(struct problem *problem);
bool write_temporary_file(int descriptor, uint64_t offset, const void *bytes, size_t count,
                          struct problem *problem);
