/* Runs the whole log reader on a file of the fuzzer's bytes. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "formats/log/reader.h"
#include "log_lines.h"

/* `magic` takes the place of the first bytes, so that every input reaches that format's reader. */
static inline int fuzz_file_with(const struct table_column *columns, const char *magic,
                                 const uint8_t *data, size_t size)
{
    int file = memfd_create("log", 0);
    char path[32];
    struct problem problem;
    struct log_entry entry = {0};

    if (write(file, data, size) < 0 || pwrite(file, magic, strlen(magic), 0) < 0) {
        abort();
    }
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    tell_user_nothing();

    struct log_request request = {.path = path, .iface = size % 8 == 3 ? "1" : NULL};
    struct log_reader *reader = log_open(&request, &problem);

    if (reader != NULL) {
        log_bind_columns(reader, columns);
    }
    while (reader != NULL && log_read(reader, &entry, &problem) == LOG_FRAME) {
        check_entry(&entry);
    }
    log_close(reader);
    close(file);
    return 0;
}

static inline int fuzz_file(const char *magic, const uint8_t *data, size_t size)
{
    return fuzz_file_with(NULL, magic, data, size);
}
