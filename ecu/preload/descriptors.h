/* The descriptors that the library gives: CAN sockets and timerfds. An eventfd stands in for each,
 * so that the kernel's own poll and epoll can watch it among real ones. */
#pragma once

#include <sys/socket.h>

#include "preload/baton.h"

struct descriptor;

struct descriptor_kind {
    bool is_socket;
    ssize_t (*receive)(struct descriptor *descriptor, int fd, struct msghdr *message, int flags);
    ssize_t (*send)(struct descriptor *descriptor, const void *bytes, size_t count, bool addressed);
    /* Makes the eventfd show whether it can be read, and adds what would change that to `wait`. */
    void (*show)(struct descriptor *descriptor, int fd, struct wait *wait);
    void (*close)(struct descriptor *descriptor);
};

/* The start of each kind's own struct. */
struct descriptor {
    const struct descriptor_kind *kind;
    unsigned copies; /* by dup */
};

/* Its struct starts as zeroes. The flags are O_NONBLOCK and O_CLOEXEC. Returns the fd, or -1. */
int descriptor_open(size_t size, const struct descriptor_kind *kind, int flags);

/* NULL if the fd is the kernel's own, or not of that kind. */
struct descriptor *descriptor_at(int fd);
void *descriptor_of_kind(int fd, const struct descriptor_kind *kind);

/* Before the kernel is asked which are ready. */
void descriptors_show(struct wait *wait);

/* An edge-triggered epoll needs to hear of each thing that `is_new`. */
void show_readable(int fd, bool *shown, bool readable, bool is_new);

bool is_blocking(int fd, int message_flags);

/* Returns how many of the bytes found room. */
size_t scatter(const struct msghdr *message, const void *bytes, size_t count);
