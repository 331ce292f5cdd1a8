/* The whole log reader: gzip, encodings, telling the format, and the shortcut. */
#include <sys/mman.h>
#include <unistd.h>

#include "formats/log/reader.h"
#include "log_lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("log", 0);
    char path[32];
    struct problem problem;
    struct log_entry entry;

    if (write(file, data, size) != (ssize_t)size) {
        abort();
    }
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    tell_user_nothing();

    struct log_request request = {.path = path, .iface = size % 8 == 0 ? "1" : NULL};
    struct log_reader *reader = log_open(&request, &problem);

    while (reader != NULL && log_read(reader, &entry, &problem) == LOG_FRAME) {
        check_entry(&entry);
    }
    log_close(reader);
    close(file);
    return 0;
}
