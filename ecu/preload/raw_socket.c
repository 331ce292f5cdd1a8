/* Raw CAN sockets: what they send and receive. */
#include <linux/net_tstamp.h>
#include <string.h>

#include "preload/can.h"

static int index_of(const struct raw_socket *socket)
{
    return (int)(socket->shared - world->sockets);
}

void can_send(const struct canfd_frame *raw, bool fd, int socket)
{
    while (world->outbox_count == WORLD_OUTBOX_FRAMES) {
        yield_baton();
    }
    if (world->ending_program != NOBODY) {
        return;
    }
    struct world_frame *frame = &world->outbox[world->outbox_count++];

    *frame = (struct world_frame){
        .fd = fd, .program = my_process()->program, .socket = socket, .time_us = world->now_us};
    memcpy(&frame->raw, raw, fd ? CANFD_MTU : CAN_MTU);
    world_deliver(world, frame);
}

static ssize_t send_frame(struct descriptor *descriptor, const void *bytes, size_t count,
                          bool addressed)
{
    const struct raw_socket *socket = (void *)descriptor;
    bool fd = count == CANFD_MTU && socket->shared->takes_fd;
    struct canfd_frame raw;

    if (socket->interface == 0 && !addressed) {
        return fail_with(ENXIO);
    }
    if (!fd && count != CAN_MTU) {
        return fail_with(EINVAL);
    }
    memcpy(&raw, bytes, count);
    if (raw.len > (fd ? CANFD_MAX_DLEN : CAN_MAX_DLEN)) {
        return fail_with(EINVAL);
    }
    can_send(&raw, fd, index_of(socket));
    count_busy_call();
    return (ssize_t)count;
}

/* Returns false with errno set. */
static bool await_frame(int fd, int flags)
{
    const struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);

    if (!is_blocking(fd, flags)) {
        count_busy_call();
        errno = EAGAIN;
        return false;
    }
    const struct world_socket *shared = socket->shared;
    struct wait wait = {.deadline_ns =
                            socket->timeout_ns > 0 ? deadline_after(socket->timeout_ns) : NEVER_NS,
                        .sockets = world_bit(index_of(socket)),
                        .restarts = socket->timeout_ns == 0};
    enum wait_end end = WAIT_WOKEN;

    while (shared->count == 0 && end == WAIT_WOKEN) {
        end = wait_for(&wait);
    }
    if (descriptor_of_kind(fd, &raw_kind) != socket) {
        errno = EBADF; /* another thread has closed it */
        return false;
    }
    if (end == WAIT_INTERRUPTED || shared->count == 0) {
        errno = end == WAIT_INTERRUPTED ? EINTR : EAGAIN;
        return false;
    }
    return true;
}

static void add_control(struct msghdr *message, size_t room, int type, const void *data,
                        size_t size)
{
    if (message->msg_controllen + CMSG_LEN(size) > room) {
        message->msg_flags |= MSG_CTRUNC;
        return;
    }
    char *place = (char *)message->msg_control + message->msg_controllen;
    struct cmsghdr header = {.cmsg_len = CMSG_LEN(size), SOL_SOCKET, type};
    size_t used = message->msg_controllen + CMSG_SPACE(size);

    memcpy(mempcpy(place, &header, CMSG_LEN(0)), data, size);
    message->msg_controllen = used < room ? used : room;
}

static void add_controls(const struct raw_socket *socket, struct msghdr *message)
{
    size_t room = message->msg_control != NULL ? message->msg_controllen : 0;
    struct timeval stamp = timeval_of(socket->last_stamp_ns);
    struct timespec stamps[3] = {timespec_of(socket->last_stamp_ns)};

    message->msg_controllen = 0;
    if (socket->stamps_ns) {
        add_control(message, room, SCM_TIMESTAMPNS, stamps, sizeof *stamps);
    } else if (socket->stamps_us) {
        add_control(message, room, SCM_TIMESTAMP, &stamp, sizeof stamp);
    }
    if ((socket->stamping_flags & SOF_TIMESTAMPING_SOFTWARE) != 0) {
        add_control(message, room, SCM_TIMESTAMPING, stamps, sizeof stamps);
    }
    if (socket->counts_drops && socket->shared->drops > 0) {
        add_control(message, room, SO_RXQ_OVFL, &socket->shared->drops, sizeof(uint32_t));
    }
}

static ssize_t receive_frame(struct descriptor *descriptor, int fd, struct msghdr *message,
                             int flags)
{
    struct raw_socket *socket = (void *)descriptor;
    struct world_socket *shared = socket->shared;

    if ((flags & MSG_ERRQUEUE) != 0) {
        return fail_with(EAGAIN);
    }
    if (shared->count == 0 && !await_frame(fd, flags)) {
        return -1;
    }
    const struct world_frame *frame = &shared->queue[shared->first];
    size_t size = frame->fd ? CANFD_MTU : CAN_MTU;
    size_t copied = scatter(message, &frame->raw, size);

    message->msg_flags = (copied < size ? MSG_TRUNC : 0) |
                         (frame->program == my_process()->program ? MSG_DONTROUTE : 0) |
                         (frame->socket == index_of(socket) ? MSG_CONFIRM : 0);
    socket->last_stamp_ns = REALTIME_START_NS + frame->time_us * NS_PER_US;
    add_controls(socket, message);
    if (message->msg_name != NULL) {
        struct sockaddr_can from = {
            .can_family = AF_CAN,
            .can_ifindex = socket->interface != 0 ? socket->interface : interface_index("can0")};

        memcpy(message->msg_name, &from,
               message->msg_namelen < sizeof from ? message->msg_namelen : sizeof from);
        message->msg_namelen = sizeof from;
    }
    if ((flags & MSG_PEEK) == 0) {
        /* A queue that keeps to its start touches few pages. */
        shared->first = --shared->count > 0 ? (shared->first + 1) % WORLD_QUEUE_FRAMES : 0;
    }
    return (ssize_t)((flags & MSG_TRUNC) != 0 ? size : copied);
}

static void show_frames(struct descriptor *descriptor, int fd, struct wait *wait)
{
    const struct raw_socket *socket = (void *)descriptor;
    struct world_socket *shared = socket->shared;

    show_readable(fd, &shared->shown_readable, shared->count > 0,
                  shared->shown_arrivals != shared->arrivals);
    shared->shown_arrivals = shared->arrivals;
    wait->sockets |= world_bit(index_of(socket));
}

static void close_socket(struct descriptor *descriptor)
{
    ((struct raw_socket *)descriptor)->shared->holders &= ~world_bit(me->process);
}

const struct descriptor_kind raw_kind = {true, receive_frame, send_frame, show_frames,
                                         close_socket};

int raw_open(int flags)
{
    uint32_t index = 0;

    while (world->sockets[index].holders != 0) {
        if (++index == WORLD_SOCKETS_MAX) {
            refuse("opens a CAN socket when 64 are open, which is all that the bench has");
        }
    }
    int fd = descriptor_open(sizeof(struct raw_socket), &raw_kind, flags);
    struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);

    if (socket != NULL) {
        socket->shared = &world->sockets[index];
        memset(socket->shared, 0, offsetof(struct world_socket, filters[1]));
        socket->shared->holders = world_bit(me->process);
        socket->shared->loops_back = true;
        socket->shared->filter_count = 1; /* zeroes match all */
        world->socket_count = index < world->socket_count ? world->socket_count : index + 1;
    }
    return fd;
}
