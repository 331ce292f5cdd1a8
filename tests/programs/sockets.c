/* Checks what CAN sockets do, and prints "all hold". It runs on the bench and on the kernel's own
 * vcan, which must have an MTU of 72. Usage: sockets INTERFACE */
#include <errno.h>
#include <fcntl.h>
#include <linux/can/bcm.h>
#include <linux/can/raw.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include "ticker.h"

#define PATIENCE_MS 20000
#define MARK 0x7AB /* no ID that the bench itself sends lies near these */

static const char *interface;

static void set(int fd, int level, int option, int value)
{
    CHECK(setsockopt(fd, level, option, &value, sizeof value) == 0);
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

    CHECK(write(bus, &frame, CANFD_MTU) == -1 && errno == EINVAL);
    CHECK(write(bus, &frame, CAN_MTU) == -1 && errno == EINVAL);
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
    CHECK(read(copy, &frame, sizeof frame) == -1 && errno == EAGAIN);
    CHECK(write(unbound, &frame, sizeof frame) == -1 && errno == ENXIO);
    CHECK(sendto(unbound, &frame, sizeof frame, 0, (struct sockaddr *)&to, sizeof to) == CAN_MTU);
    CHECK(next(copy, CAN_MTU).can_id == MARK);
    CHECK(write(fd, &frame, sizeof frame) == -1 && errno == EBADF);
}

static ssize_t tell(int bcm, const struct bcm_msg_head *head)
{
    const struct can_frame frames[] = {{.len = 1, .data = {1}}, {.len = 1, .data = {2}}};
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
    CHECK(tell(bcm, &(struct bcm_msg_head){TX_READ, .can_id = MARK}) == -1 && errno == EINVAL);
    CHECK(
        tell(bcm, &(struct bcm_msg_head){TX_SETUP, SETTIMER | STARTTIMER | TX_CP_CAN_ID, .count = 3,
                                         .ival1 = {0, 10000}, .can_id = MARK, .nframes = 2}) > 0);
    for (int i = 0; i < 3; i++) {
        struct canfd_frame frame = next(reader, CAN_MTU);

        CHECK(frame.can_id == MARK && frame.data[0] == 1 + i % 2);
    }
    CHECK(poll(&(struct pollfd){reader, POLLIN, 0}, 1, 100) == 0);
    CHECK(tell(bcm, &(struct bcm_msg_head){TX_DELETE, .can_id = MARK}) > 0);
    CHECK(tell(bcm, &(struct bcm_msg_head){TX_DELETE, .can_id = MARK}) == -1 && errno == EINVAL);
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
    check_bcm();
    puts("all hold");
    return EXIT_SUCCESS;
}
