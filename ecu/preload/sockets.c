/* The calls that open a CAN socket and set it up. */
#include <linux/can/raw.h>
#include <linux/sockios.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>

#include "preload/can.h"
#include "preload/debugger.h"

enum {
    BUFFER_BYTES = 212992, /* the kernel's default */
};

EXPORT int socket(int family, int type, int protocol)
{
    int kind = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (family != AF_CAN || (!on_bench() && world == NULL)) {
        return REAL(socket)(family, type, protocol);
    }
    if (me == NULL) {
        refuse("opens a CAN socket in a child of system(), popen() or daemon(), which is off the "
               "bench's clock; start that one with fork() or posix_spawn(), or as a --peer");
    }
    if (protocol == CAN_ISOTP || protocol == CAN_J1939) {
        refuse(protocol == CAN_ISOTP
                   ? "opens an ISO-TP socket, and the bench has only raw and BCM ones"
                   : "opens a J1939 socket, and the bench has only raw and BCM ones");
    }
    if (protocol != CAN_RAW && protocol != CAN_BCM) {
        return fail_with(EPROTONOSUPPORT);
    }
    if (kind != (protocol == CAN_RAW ? SOCK_RAW : SOCK_DGRAM)) {
        return fail_with(EPROTOTYPE);
    }
    my_program()->opened_socket = true;
    await_debugger();
    return protocol == CAN_RAW ? raw_open(type) : bcm_open(type);
}

static bool is_can_socket(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);

    return descriptor != NULL && descriptor->kind->is_socket;
}

/* Returns the interface, which is 0 for all of them, or -1. */
static int use_address(const struct sockaddr *address, socklen_t size)
{
    const struct sockaddr_can *can = (const void *)address;

    if (size < offsetof(struct sockaddr_can, can_addr) || can->can_family != AF_CAN) {
        return fail_with(EINVAL);
    }
    if (can->can_ifindex != 0 && !interface_is_known(can->can_ifindex)) {
        return fail_with(ENODEV);
    }
    interface_note_use(can->can_ifindex);
    return can->can_ifindex;
}

EXPORT int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);

    if (socket == NULL) {
        return is_can_socket(fd) ? fail_with(EOPNOTSUPP) : REAL(bind)(fd, address, size);
    }
    int interface = use_address(address.__sockaddr__, size);

    if (interface < 0) {
        return -1;
    }
    socket->interface = interface;
    socket->shared->bound = true;
    return 0;
}

EXPORT int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    if (!is_can_socket(fd)) {
        return REAL(connect)(fd, address, size);
    }
    if (descriptor_of_kind(fd, &raw_kind) != NULL) {
        return fail_with(EOPNOTSUPP);
    }
    return use_address(address.__sockaddr__, size) < 0 ? -1 : 0;
}

static int give(void *place, socklen_t *room, const void *value, size_t size)
{
    *room = *room < size ? *room : (socklen_t)size;
    memcpy(place, value, *room);
    return 0;
}

EXPORT int getsockname(int fd, __SOCKADDR_ARG address, socklen_t *restrict size)
{
    const struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);
    struct sockaddr_can own = {.can_family = AF_CAN,
                               .can_ifindex = socket != NULL ? socket->interface : 0};

    return is_can_socket(fd) ? give(address.__sockaddr__, size, &own, sizeof own)
                             : REAL(getsockname)(fd, address, size);
}

static bool *raw_switch(struct world_socket *shared, int option)
{
    switch (option) {
    case CAN_RAW_LOOPBACK:
        return &shared->loops_back;
    case CAN_RAW_RECV_OWN_MSGS:
        return &shared->takes_own;
    case CAN_RAW_FD_FRAMES:
        return &shared->takes_fd;
    case CAN_RAW_JOIN_FILTERS:
        return &shared->joins_filters;
    default:
        return NULL;
    }
}

static int *socket_number(struct raw_socket *socket, int option)
{
    switch (option) {
    case SO_TIMESTAMP:
        return &socket->stamps_us;
    case SO_TIMESTAMPNS:
        return &socket->stamps_ns;
    case SO_TIMESTAMPING:
        return &socket->stamping_flags;
    case SO_RXQ_OVFL:
        return &socket->counts_drops;
    default:
        return NULL;
    }
}

static int set_raw_option(struct raw_socket *socket, int option, const void *value, socklen_t size)
{
    struct world_socket *shared = socket->shared;
    bool *on = raw_switch(shared, option);
    int number;

    if (option == CAN_RAW_FILTER) {
        if (size % sizeof *shared->filters != 0 || size > sizeof shared->filters) {
            return fail_with(EINVAL);
        }
        shared->filter_count = size / sizeof *shared->filters;
        if (size > 0) {
            memcpy(shared->filters, value, size);
        }
        return 0;
    }
    if (on == NULL && option != CAN_RAW_ERR_FILTER) {
        return fail_with(ENOPROTOOPT);
    }
    if (size != sizeof number) {
        return fail_with(EINVAL);
    }
    memcpy(&number, value, sizeof number);
    if (on != NULL) {
        *on = number != 0;
    } else {
        socket->error_mask = (can_err_mask_t)number & CAN_ERR_MASK;
    }
    return 0;
}

/* The others, such as buffer sizes and priorities, mean nothing on a bus that is never busy. */
static int set_socket_option(struct raw_socket *socket, int option, const void *value,
                             socklen_t size)
{
    int *number = socket_number(socket, option);

    if (option == SO_ATTACH_FILTER || option == SO_ATTACH_BPF) {
        refuse("puts a BPF filter on a CAN socket, and the bench has only CAN_RAW_FILTER");
    }
    if (size < (option == SO_RCVTIMEO ? sizeof(struct timeval) : sizeof *number)) {
        return fail_with(EINVAL);
    }
    if (option == SO_RCVTIMEO) {
        socket->timeout_ns = timeval_ns(value);
    } else if (number != NULL) {
        memcpy(number, value, sizeof *number);
    }
    return 0;
}

EXPORT int setsockopt(int fd, int level, int option, const void *value, socklen_t size)
{
    struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);

    if (!is_can_socket(fd)) {
        return REAL(setsockopt)(fd, level, option, value, size);
    }
    if (level == SOL_SOCKET) {
        return socket != NULL ? set_socket_option(socket, option, value, size) : 0;
    }
    return level == SOL_CAN_RAW && socket != NULL ? set_raw_option(socket, option, value, size)
                                                  : fail_with(EINVAL);
}

/* Returns -1 for an option that is no such number. */
static int socket_fact(struct raw_socket *socket, int option)
{
    const int *number = socket != NULL ? socket_number(socket, option) : NULL;

    switch (option) {
    case SO_DOMAIN:
        return AF_CAN;
    case SO_TYPE:
        return socket != NULL ? SOCK_RAW : SOCK_DGRAM;
    case SO_PROTOCOL: /* the kernel does not note it for these sockets */
    case SO_ERROR:
        return 0;
    case SO_RCVBUF:
    case SO_SNDBUF:
        return BUFFER_BYTES;
    default:
        return number != NULL ? *number : -1;
    }
}

EXPORT int getsockopt(int fd, int level, int option, void *restrict value, socklen_t *restrict size)
{
    struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);
    int number = -1;

    if (!is_can_socket(fd)) {
        return REAL(getsockopt)(fd, level, option, value, size);
    }
    if (level == SOL_SOCKET && option == SO_RCVTIMEO && socket != NULL) {
        struct timeval timeout = timeval_of(socket->timeout_ns);

        return give(value, size, &timeout, sizeof timeout);
    }
    if (level == SOL_SOCKET) {
        number = socket_fact(socket, option);
    } else if (level == SOL_CAN_RAW && socket != NULL) {
        struct world_socket *shared = socket->shared;

        if (option == CAN_RAW_FILTER) {
            return give(value, size, shared->filters,
                        shared->filter_count * sizeof *shared->filters);
        }
        if (option == CAN_RAW_ERR_FILTER) {
            number = (int)socket->error_mask;
        } else if (raw_switch(shared, option) != NULL) {
            number = *raw_switch(shared, option);
        }
    }
    return number >= 0 ? give(value, size, &number, sizeof number) : fail_with(ENOPROTOOPT);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);

    va_end(arguments);

    const struct raw_socket *socket = descriptor_of_kind(fd, &raw_kind);

    if (!is_can_socket(fd) || request == FIONBIO || request == FIOCLEX || request == FIONCLEX) {
        return REAL(ioctl)(fd, request, argument);
    }
    if (socket != NULL && request == SIOCGSTAMP) {
        *(struct timeval *)argument = timeval_of(socket->last_stamp_ns);
        return 0;
    }
    if (socket != NULL && request == SIOCGSTAMPNS) {
        *(struct timespec *)argument = timespec_of(socket->last_stamp_ns);
        return 0;
    }
    return interface_control(request, argument);
}
