/* What _FORTIFY_SOURCE makes of some calls. In libc they go to the kernel, past ours. */
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "preload/preload.h"

_Noreturn void __chk_fail(void);
ssize_t __read_chk(int fd, void *bytes, size_t count, size_t room);
ssize_t __recv_chk(int fd, void *bytes, size_t count, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *bytes, size_t count, size_t room, int flags,
                       struct sockaddr *from, socklen_t *from_size);
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t room);

static void check(size_t count, size_t room)
{
    if (count > room) {
        __chk_fail();
    }
}

EXPORT ssize_t __read_chk(int fd, void *bytes, size_t count, size_t room)
{
    check(count, room);
    return read(fd, bytes, count);
}

EXPORT ssize_t __recv_chk(int fd, void *bytes, size_t count, size_t room, int flags)
{
    check(count, room);
    return recv(fd, bytes, count, flags);
}

EXPORT ssize_t __recvfrom_chk(int fd, void *bytes, size_t count, size_t room, int flags,
                              struct sockaddr *from, socklen_t *from_size)
{
    check(count, room);
    return recvfrom(fd, bytes, count, flags, from, from_size);
}

EXPORT int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t room)
{
    check(count, room / sizeof *fds);
    return poll(fds, count, timeout_ms);
}

EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask, size_t room)
{
    check(count, room / sizeof *fds);
    return ppoll(fds, count, timeout, mask);
}
