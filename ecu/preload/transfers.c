/* The calls that read and write, on our descriptors and on the kernel's. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/descriptors.h"

/* The kernel must not put the thread to sleep with the baton. Returns false with errno set. */
static bool await_input(int fd, int flags)
{
    struct pollfd watched = {fd, POLLIN, 0};

    if (fd < 0 || !on_bench() || REAL(poll)(&watched, 1, 0) != 0) {
        return true;
    }
    if (!is_blocking(fd, flags)) {
        count_busy_call();
        return true;
    }
    struct timeval timeout = {0};
    struct wait wait = {.deadline_ns = NEVER_NS, .for_progress = true, .restarts = true};

    REAL(getsockopt)(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof timeout});
    if (timerisset(&timeout)) {
        wait.deadline_ns = deadline_after(timeval_ns(&timeout));
    }
    do {
        enum wait_end end = wait_for(&wait);

        if (end != WAIT_WOKEN) {
            errno = end == WAIT_TIMED_OUT ? EAGAIN : EINTR;
            return false;
        }
    } while (REAL(poll)(&watched, 1, 0) == 0);
    return true;
}

EXPORT ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    struct descriptor *descriptor = descriptor_at(fd);

    if (descriptor != NULL) {
        return descriptor->kind->receive(descriptor, fd, message, flags);
    }
    return await_input(fd, flags) ? REAL(recvmsg)(fd, message, flags) : -1;
}

EXPORT ssize_t readv(int fd, const struct iovec *parts, int count)
{
    if (descriptor_at(fd) == NULL) {
        return await_input(fd, 0) ? REAL(readv)(fd, parts, count) : -1;
    }
    return recvmsg(fd, &(struct msghdr){.msg_iov = (void *)parts, .msg_iovlen = (size_t)count}, 0);
}

EXPORT ssize_t read(int fd, void *bytes, size_t count)
{
    if (descriptor_at(fd) == NULL) {
        return count == 0 || await_input(fd, 0) ? REAL(read)(fd, bytes, count) : -1;
    }
    return readv(fd, &(struct iovec){bytes, count}, 1);
}

EXPORT int eventfd_read(int fd, eventfd_t *count)
{
    return read(fd, count, sizeof *count) == sizeof *count ? 0 : -1;
}

EXPORT ssize_t recvfrom(int fd, void *restrict bytes, size_t count, int flags, __SOCKADDR_ARG from,
                        socklen_t *restrict from_size)
{
    if (descriptor_at(fd) == NULL) {
        return await_input(fd, flags) ? REAL(recvfrom)(fd, bytes, count, flags, from, from_size)
                                      : -1;
    }
    struct msghdr message = {.msg_name = from.__sockaddr__,
                             .msg_namelen = from_size != NULL ? *from_size : 0,
                             .msg_iov = &(struct iovec){bytes, count},
                             .msg_iovlen = 1};
    ssize_t result = recvmsg(fd, &message, flags);

    if (from_size != NULL) {
        *from_size = message.msg_namelen;
    }
    return result;
}

EXPORT ssize_t recv(int fd, void *bytes, size_t count, int flags)
{
    return recvfrom(fd, bytes, count, flags, (struct sockaddr *)NULL, NULL);
}

/* As in the kernel, the time-out is looked at only after each message. */
EXPORT int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags,
                    struct timespec *timeout)
{
    if (!on_bench()) {
        return REAL(recvmmsg)(fd, messages, count, flags, timeout);
    }
    int64_t deadline_ns = timeout != NULL ? deadline_after(timespec_ns(timeout)) : NEVER_NS;
    unsigned done = 0;

    while (done < count && (done == 0 || now_ns() < deadline_ns)) {
        int hurry = done > 0 && (flags & MSG_WAITFORONE) != 0 ? MSG_DONTWAIT : 0;
        ssize_t length = recvmsg(fd, &messages[done].msg_hdr, (flags & ~MSG_WAITFORONE) | hurry);

        if (length < 0) {
            return done > 0 ? (int)done : -1;
        }
        messages[done++].msg_len = (unsigned)length;
    }
    return (int)done;
}

EXPORT int accept4(int fd, __SOCKADDR_ARG from, socklen_t *restrict from_size, int flags)
{
    return await_input(fd, 0) ? REAL(accept4)(fd, from, from_size, flags) : -1;
}

EXPORT int accept(int fd, __SOCKADDR_ARG from, socklen_t *restrict from_size)
{
    return accept4(fd, from, from_size, 0);
}

static ssize_t send_bytes(struct descriptor *descriptor, const void *bytes, size_t count,
                          const void *to)
{
    if (descriptor->kind->send == NULL) {
        return fail_with(EINVAL);
    }
    return descriptor->kind->send(descriptor, bytes, count, to != NULL);
}

static ssize_t send_parts(struct descriptor *descriptor, const struct iovec *parts, size_t count,
                          const void *to)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++) {
        total += parts[i].iov_len;
    }
    char *bytes = malloc(total + 1);
    char *end = bytes;

    if (bytes == NULL) {
        return -1;
    }
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, parts[i].iov_base, parts[i].iov_len);
    }
    ssize_t result = send_bytes(descriptor, bytes, total, to);

    free(bytes);
    return result;
}

EXPORT ssize_t write(int fd, const void *bytes, size_t count)
{
    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL ? send_bytes(descriptor, bytes, count, NULL)
                              : REAL(write)(fd, bytes, count);
}

EXPORT ssize_t writev(int fd, const struct iovec *parts, int count)
{
    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL ? send_parts(descriptor, parts, (size_t)count, NULL)
                              : REAL(writev)(fd, parts, count);
}

EXPORT ssize_t sendto(int fd, const void *bytes, size_t count, int flags, __CONST_SOCKADDR_ARG to,
                      socklen_t to_size)
{
    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL ? send_bytes(descriptor, bytes, count, to.__sockaddr__)
                              : REAL(sendto)(fd, bytes, count, flags, to, to_size);
}

EXPORT ssize_t send(int fd, const void *bytes, size_t count, int flags)
{
    return sendto(fd, bytes, count, flags, (const struct sockaddr *)NULL, 0);
}

EXPORT ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL
               ? send_parts(descriptor, message->msg_iov, message->msg_iovlen, message->msg_name)
               : REAL(sendmsg)(fd, message, flags);
}

EXPORT int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags)
{
    for (unsigned done = 0; done < count; done++) {
        ssize_t length = sendmsg(fd, &messages[done].msg_hdr, flags);

        if (length < 0) {
            return done > 0 ? (int)done : -1;
        }
        messages[done].msg_len = (unsigned)length;
    }
    return (int)count;
}
