#include "preload/descriptors.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    FDS_MAX = 4096,
};

static struct descriptor *table[FDS_MAX];
static int fd_count; /* none beyond it has been used */

struct descriptor *descriptor_at(int fd)
{
    return on_bench() && fd >= 0 && fd < fd_count ? table[fd] : NULL;
}

void *descriptor_of_kind(int fd, const struct descriptor_kind *kind)
{
    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL && descriptor->kind == kind ? descriptor : NULL;
}

static void forget(int fd)
{
    struct descriptor *descriptor = descriptor_at(fd);

    if (descriptor == NULL) {
        return;
    }
    table[fd] = NULL;
    if (--descriptor->copies == 0) {
        if (descriptor->kind->close != NULL) {
            descriptor->kind->close(descriptor);
        }
        free(descriptor);
    }
}

static void enter(int fd, struct descriptor *descriptor)
{
    if (fd >= FDS_MAX) {
        refuse("has over 4096 files open");
    }
    descriptor->copies++;
    forget(fd);
    table[fd] = descriptor;
    fd_count = fd < fd_count ? fd_count : fd + 1;
}

int descriptor_open(size_t size, const struct descriptor_kind *kind, int flags)
{
    struct descriptor *descriptor = calloc(1, size);
    int fd = descriptor != NULL ? eventfd(0, flags & (O_NONBLOCK | O_CLOEXEC)) : -1;

    if (fd < 0) {
        free(descriptor);
        return -1;
    }
    descriptor->kind = kind;
    enter(fd, descriptor);
    return fd;
}

void descriptors_show(struct wait *wait)
{
    for (int fd = 0; fd < fd_count; fd++) {
        if (table[fd] != NULL && table[fd]->kind->show != NULL) {
            table[fd]->kind->show(table[fd], fd, wait);
        }
    }
}

void show_readable(int fd, bool *shown, bool readable, bool is_new)
{
    eventfd_t count;

    if (readable && (is_new || !*shown)) {
        eventfd_write(fd, 1);
    } else if (!readable && *shown) {
        REAL(read)(fd, &count, sizeof count);
    }
    *shown = readable;
}

bool is_blocking(int fd, int message_flags)
{
    return (message_flags & MSG_DONTWAIT) == 0 && (REAL(fcntl)(fd, F_GETFL) & O_NONBLOCK) == 0;
}

size_t scatter(const struct msghdr *message, const void *bytes, size_t count)
{
    size_t done = 0;

    for (size_t i = 0; i < message->msg_iovlen && done < count; i++) {
        const struct iovec *part = &message->msg_iov[i];
        size_t length = part->iov_len < count - done ? part->iov_len : count - done;

        memcpy(part->iov_base, (const char *)bytes + done, length);
        done += length;
    }
    return done;
}

EXPORT int close(int fd)
{
    if (is_own_fd(fd)) {
        return fail_with(EBADF);
    }
    forget(fd);
    return REAL(close)(fd);
}

static int past_known_fds(void)
{
    return last_own_fd() >= fd_count ? last_own_fd() + 1 : fd_count;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    unsigned fd = first;

    for (; flags == 0 && on_bench() && fd < last && (int)fd < past_known_fds(); fd++) {
        close((int)fd);
    }
    if (flags == 0 && fd == last) {
        close((int)fd);
        return 0;
    }
    return REAL(close_range)(fd, last, flags);
}

EXPORT void closefrom(int first)
{
    close_range((unsigned)first, ~0U, 0);
}

static int note_copy(int fd, int copy)
{
    struct descriptor *descriptor = descriptor_at(fd);

    if (copy >= 0 && descriptor != NULL) {
        enter(copy, descriptor);
    } else {
        forget(copy);
    }
    return copy;
}

EXPORT int dup(int fd)
{
    return note_copy(fd, REAL(dup)(fd));
}

EXPORT int dup2(int fd, int copy)
{
    return note_copy(fd, REAL(dup2)(fd, copy));
}

EXPORT int dup3(int fd, int copy, int flags)
{
    return note_copy(fd, REAL(dup3)(fd, copy, flags));
}

static int control(int (*real)(int, int, ...), int fd, int command, va_list arguments)
{
    int result = real(fd, command, va_arg(arguments, void *));

    return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? note_copy(fd, result) : result;
}

EXPORT int fcntl(int fd, int command, ...)
{
    va_list arguments;

    va_start(arguments, command);
    int result = control(REAL(fcntl), fd, command, arguments);

    va_end(arguments);
    return result;
}

/* With 64-bit offsets, the headers have given that name to the one above. */
#ifndef __USE_FILE_OFFSET64
EXPORT int fcntl64(int fd, int command, ...)
{
    va_list arguments;

    va_start(arguments, command);
    int result = control(REAL(fcntl64), fd, command, arguments);

    va_end(arguments);
    return result;
}
#endif
