/* A pipe that nobody writes to, and whose write end the bench alone holds. However the bench ends,
 * the kernel closes that end, and then kills the owner of each armed read end. */
#pragma once

#include <fcntl.h>
#include <signal.h>

/* `owner` is a process, or a process group if it is negative. */
static inline void lifeline_arm(int read_fd, pid_t owner)
{
    fcntl(read_fd, F_SETOWN, owner);
    fcntl(read_fd, F_SETSIG, SIGKILL);
    fcntl(read_fd, F_SETFL, O_ASYNC);
}
