/* Checks what CAN sockets do, and prints "all hold". It runs on the bench and on the kernel's own
 * vcan, which must have an MTU of 72. Usage: sockets INTERFACE */
#include <fcntl.h>
#include <linux/can/bcm.h>
#include <linux/can/raw.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>

#include "ticker.h"

#define PATIENCE_MS 20000
#define MARK 0x7AB /* no ID that the bench itself sends lies near these */

static const char *interface;

static void set(int fd, int level, int option, int value)
{
    CHECK(setsockopt(fd, level, option, &value, sizeof value) == 0);
}

static int get(int fd, int level, int option)
{
    int value = -1;

    CHECK(getsockopt(fd, level, option, &value, &(socklen_t){sizeof value}) == 0);
    return value;
}

static void filter(int fd, const struct can_filter *filters, size_t count)
{
    CHECK(setsockopt(fd, SOL_CAN_RAW, CAN_RAW_FILTER, filters, (socklen_t)(count * 8)) == 0);
}

static int open_reader(void)
{
    int fd = open_on(interface);

    filter(fd, &(struct can_filter){0x780, 0x780}, 1);
    return fd;
}

static struct canfd_frame next(int fd, ssize_t size)
{
    struct canfd_frame frame;

    CHECK(poll(&(struct pollfd){fd, POLLIN, 0}, 1, PATIENCE_MS) == 1);
    CHECK(read(fd, &frame, sizeof frame) == size);
    return frame;
}

/* Returns a bit for each of these that gets through. */
static unsigned passed_by(const struct can_filter *filters, size_t count, int joined)
{
    static const canid_t ids[] = {0x781, 0x782, 0x781 | CAN_EFF_FLAG, 0x781 | CAN_RTR_FLAG};
    int reader = open_on(interface);
    int witness = open_reader();
    unsigned passed = 0;
    struct can_frame frame;

    filter(reader, filters, count);
    set(reader, SOL_CAN_RAW, CAN_RAW_JOIN_FILTERS, joined);
    for (unsigned i = 0; i < 4; i++) {
        send_byte(bus, ids[i], 0);
        next(witness, CAN_MTU);
        passed |= (unsigned)(recv(reader, &frame, sizeof frame, MSG_DONTWAIT) > 0) << i;
    }
    close(reader);
    close(witness);
    return passed;
}

static void check_filters(void)
{
    const canid_t exact = CAN_EFF_FLAG | CAN_RTR_FLAG | CAN_SFF_MASK;
    const struct can_filter two[] = {{0x780, 0x7F0}, {0x782 | CAN_INV_FILTER, CAN_SFF_MASK}};

    CHECK(passed_by(NULL, 0, 0) == 0);
    CHECK(passed_by(&(struct can_filter){0x781, CAN_SFF_MASK}, 1, 0) == 0xD);
    CHECK(passed_by(&(struct can_filter){0x781, exact}, 1, 0) == 0x1);
    CHECK(passed_by(&(struct can_filter){0x781 | CAN_EFF_FLAG, exact}, 1, 0) == 0x4);
    CHECK(passed_by(&(struct can_filter){0x781 | CAN_INV_FILTER, exact}, 1, 0) == 0xE);
    CHECK(passed_by(two, 2, 0) == 0xF);
    CHECK(passed_by(two, 2, 1) == 0xD);
}

static void check_loopback_and_stamps(void)
{
    int fd = open_reader();
    int other = open_reader();
    struct can_frame frame;
    struct sockaddr_can from;
    _Alignas(struct cmsghdr) char control[64];
    struct msghdr message = {
        &from, sizeof from, &(struct iovec){&frame, sizeof frame}, 1, control, sizeof control, 0};
    struct timeval before;
    struct timeval stamp;
    struct timeval after;

    set(fd, SOL_SOCKET, SO_TIMESTAMP, 1);
    send_byte(fd, MARK, 1);
    CHECK(next(other, CAN_MTU).data[0] == 1 && ioctl(other, SIOCGSTAMP, &stamp) <= 0);
    set(fd, SOL_CAN_RAW, CAN_RAW_LOOPBACK, 0);
    send_byte(fd, MARK, 2);
    set(fd, SOL_CAN_RAW, CAN_RAW_LOOPBACK, 1);
    set(fd, SOL_CAN_RAW, CAN_RAW_RECV_OWN_MSGS, 1);
    usleep(50000);
    gettimeofday(&before, NULL);
    send_byte(fd, MARK, 3);
    CHECK(next(other, CAN_MTU).data[0] == 3);
    gettimeofday(&after, NULL);
    usleep(50000);
    CHECK(recvmsg(fd, &message, 0) == CAN_MTU && frame.data[0] == 3);
    CHECK(message.msg_flags == (MSG_DONTROUTE | MSG_CONFIRM));
    CHECK(from.can_ifindex == (int)if_nametoindex(interface));
    CHECK(CMSG_FIRSTHDR(&message) != NULL && CMSG_FIRSTHDR(&message)->cmsg_type == SCM_TIMESTAMP);
    memcpy(&stamp, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof stamp);
    CHECK(!timercmp(&stamp, &before, <) && !timercmp(&stamp, &after, >));
    CHECK(ioctl(other, SIOCGSTAMP, &after) == 0 && !timercmp(&stamp, &after, !=));
}

static void check_fd(void)
{
    int classic = open_reader();
    int flexible = open_reader();
    struct canfd_frame frame = {.can_id = MARK, .len = 64, .flags = CANFD_BRS, .data[63] = 9};

    CHECK(FAILS(write(bus, &frame, CANFD_MTU), EINVAL));
    CHECK(FAILS(write(bus, &frame, CAN_MTU), EINVAL));
    set(bus, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
    set(flexible, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
    CHECK(write(bus, &frame, CANFD_MTU) == CANFD_MTU);
    send_byte(bus, MARK, 5);
    frame = next(flexible, CANFD_MTU);
    CHECK(frame.data[63] == 9 && (frame.flags & CANFD_BRS) != 0);
    CHECK(next(flexible, CAN_MTU).data[0] == 5 && next(classic, CAN_MTU).data[0] == 5);
}

static void check_descriptors(void)
{
    int fd = open_reader();
    int copy = dup(fd);
    int unbound = socket(PF_CAN, SOCK_RAW, CAN_RAW);
    struct can_frame frame = {.can_id = MARK};
    struct sockaddr_can to = {AF_CAN, .can_ifindex = (int)if_nametoindex(interface)};

    close(fd);
    fcntl(copy, F_SETFL, O_NONBLOCK);
    CHECK(FAILS(read(copy, &frame, sizeof frame), EAGAIN));
    CHECK(FAILS(write(unbound, &frame, sizeof frame), ENXIO));
    CHECK(sendto(unbound, &frame, sizeof frame, 0, (struct sockaddr *)&to, sizeof to) == CAN_MTU);
    CHECK(next(copy, CAN_MTU).can_id == MARK);
    CHECK(FAILS(write(fd, &frame, sizeof frame), EBADF));
}

static void check_options(void)
{
    int fd = open_reader();
    struct can_filter filters[2];
    socklen_t size = sizeof filters;
    struct timeval timeout = {2, 500000};

    CHECK(get(fd, SOL_SOCKET, SO_DOMAIN) == AF_CAN && get(fd, SOL_SOCKET, SO_TYPE) == SOCK_RAW);
    CHECK(get(fd, SOL_SOCKET, SO_PROTOCOL) == 0 && get(fd, SOL_SOCKET, SO_ERROR) == 0);
    CHECK(get(fd, SOL_SOCKET, SO_RCVBUF) > 0 && get(fd, SOL_SOCKET, SO_RXQ_OVFL) == 0);
    CHECK(get(fd, SOL_CAN_RAW, CAN_RAW_LOOPBACK) == 1);
    CHECK(get(fd, SOL_CAN_RAW, CAN_RAW_FD_FRAMES) == 0);
    set(fd, SOL_CAN_RAW, CAN_RAW_ERR_FILTER, -1);
    CHECK(get(fd, SOL_CAN_RAW, CAN_RAW_ERR_FILTER) == CAN_ERR_MASK);
    CHECK(getsockopt(fd, SOL_CAN_RAW, CAN_RAW_FILTER, filters, &size) == 0);
    CHECK(size == sizeof *filters && filters[0].can_id == 0x780 && filters[0].can_mask == 0x780);
    CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    timerclear(&timeout);
    CHECK(getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof timeout}) == 0);
    CHECK(timeout.tv_sec == 2 && timeout.tv_usec == 500000);
}

static void check_mistakes(void)
{
    int fd = socket(PF_CAN, SOCK_RAW, CAN_RAW);
    struct sockaddr_can nowhere = {AF_CAN, .can_ifindex = 99999};
    int one = 1;

    CHECK(FAILS(socket(PF_CAN, SOCK_DGRAM, CAN_RAW), EPROTOTYPE));
    CHECK(FAILS(socket(PF_CAN, SOCK_RAW, CAN_TP16), EPROTONOSUPPORT));
    CHECK(FAILS(bind(fd, (struct sockaddr *)&nowhere, sizeof nowhere), ENODEV));
    CHECK(FAILS(bind(fd, (struct sockaddr *)&nowhere, 2), EINVAL));
    CHECK(FAILS(connect(fd, (struct sockaddr *)&nowhere, sizeof nowhere), EOPNOTSUPP));
    CHECK(FAILS(setsockopt(fd, SOL_CAN_RAW, CAN_RAW_FILTER, &one, sizeof one), EINVAL));
    CHECK(FAILS(setsockopt(fd, SOL_CAN_RAW, CAN_RAW_LOOPBACK, &one, 1), EINVAL));
    CHECK(FAILS(setsockopt(fd, SOL_CAN_RAW, 99, &one, sizeof one), ENOPROTOOPT));
    CHECK(FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &one, sizeof one), EINVAL));
}

static void check_names(void)
{
    struct sockaddr_can own = {0};
    struct ifreq request = {0};

    CHECK(getsockname(bus, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
    request.ifr_ifindex = own.can_ifindex;
    CHECK(ioctl(bus, SIOCGIFNAME, &request) == 0 && strcmp(request.ifr_name, interface) == 0);
    CHECK(ioctl(bus, SIOCGIFMTU, &request) == 0 && request.ifr_mtu == CANFD_MTU);
    CHECK(ioctl(bus, SIOCGIFTXQLEN, &request) == 0 && request.ifr_qlen > 0);
}

static void check_parts_and_batches(void)
{
    int reader = open_reader();
    struct can_frame frames[2] = {{MARK, .len = 1, .data = {1}}, {MARK, .len = 1, .data = {2}}};
    struct iovec halves[] = {{frames, 8}, {frames[0].data, 8}};
    struct iovec each[] = {{&frames[0], CAN_MTU}, {&frames[1], CAN_MTU}};
    struct mmsghdr batch[] = {{.msg_hdr = {.msg_iov = &each[0], .msg_iovlen = 1}},
                              {.msg_hdr = {.msg_iov = &each[1], .msg_iovlen = 1}}};
    struct sockaddr_can from = {0};

    CHECK(writev(bus, halves, 2) == CAN_MTU && sendmmsg(bus, batch, 2, 0) == 2);
    memset(frames, 0, sizeof frames);
    CHECK(recvfrom(reader, frames, 4, MSG_PEEK, (struct sockaddr *)&from,
                   &(socklen_t){sizeof from}) == 4);
    CHECK(frames[0].can_id == MARK && from.can_ifindex == (int)if_nametoindex(interface));
    CHECK(readv(reader, halves, 2) == CAN_MTU && frames[0].data[0] == 1);
    CHECK(recvmmsg(reader, batch, 2, 0, NULL) == 2 && batch[1].msg_len == CAN_MTU);
    CHECK(frames[0].data[0] == 1 && frames[1].data[0] == 2);
}

static struct timespec stamp_by(int option, int value)
{
    int fd = open_reader();
    struct can_frame frame;
    _Alignas(struct cmsghdr) char control[128];
    struct msghdr message = {NULL,           0, &(struct iovec){&frame, sizeof frame}, 1, control,
                             sizeof control, 0};
    struct timespec stamp;

    set(fd, SOL_SOCKET, option, value);
    usleep(50000); /* the kernel starts to stamp a little later */
    send_byte(bus, MARK, 1);
    CHECK(recvmsg(fd, &message, 0) == CAN_MTU);
    CHECK(CMSG_FIRSTHDR(&message) != NULL && CMSG_FIRSTHDR(&message)->cmsg_type == option);
    memcpy(&stamp, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof stamp);
    send_byte(bus, MARK, 2);
    message.msg_controllen = 4;
    CHECK(recvmsg(fd, &message, 0) == CAN_MTU && (message.msg_flags & MSG_CTRUNC) != 0);
    return stamp;
}

static void check_finer_stamps(void)
{
    time_t before = time(NULL);
    time_t plain = stamp_by(SO_TIMESTAMPNS, 1).tv_sec;
    time_t chosen =
        stamp_by(SO_TIMESTAMPING, SOF_TIMESTAMPING_SOFTWARE | SOF_TIMESTAMPING_RX_SOFTWARE).tv_sec;

    CHECK(before <= plain && plain <= chosen && chosen <= time(NULL) + 1);
}

static ssize_t tell(int bcm, const struct bcm_msg_head *head)
{
    const struct can_frame frames[] = {{MARK + 2, .len = 1, .data = {1}}, {.len = 1, .data = {2}}};
    char message[sizeof *head + sizeof frames];

    memcpy(mempcpy(message, head, sizeof *head), frames, sizeof frames);
    return write(bcm, message, sizeof *head + head->nframes * sizeof *frames);
}

static void check_bcm(void)
{
    int reader = open_reader();
    int bcm = socket(PF_CAN, SOCK_DGRAM, CAN_BCM);
    struct sockaddr_can to = {AF_CAN, .can_ifindex = (int)if_nametoindex(interface)};

    CHECK(connect(bcm, (struct sockaddr *)&to, sizeof to) == 0);
    CHECK(FAILS(tell(bcm, &(struct bcm_msg_head){TX_READ, .can_id = MARK}), EINVAL));
    CHECK(
        tell(bcm, &(struct bcm_msg_head){TX_SETUP, SETTIMER | STARTTIMER | TX_CP_CAN_ID, .count = 3,
                                         .ival1 = {0, 10000}, .can_id = MARK, .nframes = 2}) > 0);
    for (int i = 0; i < 3; i++) {
        struct canfd_frame frame = next(reader, CAN_MTU);

        CHECK(frame.can_id == MARK && frame.data[0] == 1 + i % 2);
    }
    CHECK(poll(&(struct pollfd){reader, POLLIN, 0}, 1, 100) == 0);
    CHECK(tell(bcm, &(struct bcm_msg_head){TX_DELETE, .can_id = MARK}) > 0);
    CHECK(FAILS(tell(bcm, &(struct bcm_msg_head){TX_DELETE, .can_id = MARK}), EINVAL));
    for (canid_t id = MARK; id < MARK + 2; id++) {
        CHECK(tell(bcm, &(struct bcm_msg_head){TX_SETUP, SETTIMER | STARTTIMER | TX_CP_CAN_ID,
                                               .ival2 = {1, 0}, .can_id = id, .nframes = 1}) > 0);
        CHECK(next(reader, CAN_MTU).can_id == id);
    }
    CHECK(tell(bcm, &(struct bcm_msg_head){TX_SEND, .nframes = 1}) > 0);
    CHECK(next(reader, CAN_MTU).can_id == MARK + 2);
    close(bcm);
    CHECK(poll(&(struct pollfd){reader, POLLIN, 0}, 1, 1200) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    interface = argv[1];
    bus = open_on(interface);
    check_filters();
    check_loopback_and_stamps();
    check_fd();
    check_descriptors();
    check_options();
    check_mistakes();
    check_names();
    check_parts_and_batches();
    check_finer_stamps();
    check_bcm();
    puts("all hold");
    return EXIT_SUCCESS;
}
