/* Preloaded into fanecu, it refuses the first consecutive frame of a reply: three times with
 * ENOBUFS, then three times with EAGAIN. No queue does that on cue. */
#include <errno.h>
#include <linux/can.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int fd, const void *bytes, size_t count)
{
    static int refusals;
    struct can_frame frame = {0};

    if (count == sizeof frame) {
        memcpy(&frame, bytes, count);
    }
    if (frame.can_id == 0x7E8 && frame.data[0] == 0x21 && refusals < 6) {
        errno = refusals++ < 3 ? ENOBUFS : EAGAIN;
        return -1;
    }
    return syscall(SYS_write, fd, bytes, count);
}
