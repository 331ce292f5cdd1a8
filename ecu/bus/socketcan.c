/* A SocketCAN interface, through one raw socket that is bound anew whenever it has been away. */
#include <errno.h>
#include <glib.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <linux/can/raw.h>
#include <linux/sock_diag.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "bus/interface.h"
#include "bus/kernel_frame.h"
#include "bus/link.h"

#define SEARCH_PERIOD_S 0.1

/* On a working bus, the kernel has passed a frame to the controller long before this. */
#define STUCK_US (50 * US_PER_MS)

enum {
    /* An adapter may be about to restart, and the kernel takes up to a second to show a carrier. */
    CARRIER_SEARCHES = 15,
    BATCH_FRAMES = 16,
    RECEIVE_BUFFER_BYTES = 2 << 20, /* some 5,000 frames */
};

struct slot {
    struct canfd_frame frame;
    struct iovec vector;
    _Alignas(struct cmsghdr) char stamp[CMSG_SPACE(sizeof(struct timeval))];
};

struct socketcan {
    int fd;
    ev_io reader;
    ev_timer search_timer; /* runs while the interface is down or gone */
    struct slot slots[BATCH_FRAMES];
    struct mmsghdr messages[BATCH_FRAMES];
    uint32_t drops;
    int64_t last_send_us;
    bool rejection_told;
    bool classic_told;
};

static bool set_option(int fd, int level, int option, int value)
{
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

/* One of the SK_MEMINFO_ counts; 0 where the kernel does not tell. */
static uint32_t socket_count(int fd, size_t which)
{
    uint32_t counts[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof counts;

    getsockopt(fd, SOL_SOCKET, SO_MEMINFO, counts, &size);
    return counts[which];
}

static bool set_filters(int fd, const GArray *wanted)
{
    size_t count = wanted != NULL ? wanted->len : 1;
    struct can_filter *filters = g_new0(struct can_filter, count); /* zeroes match all */

    for (size_t i = 0; wanted != NULL && i < count; i++) {
        const struct id_filter *filter = &g_array_index(wanted, struct id_filter, i);

        filters[i].can_id = filter->id | (filter->extended ? CAN_EFF_FLAG : 0);
        filters[i].can_mask = filter->mask | CAN_EFF_FLAG | CAN_RTR_FLAG;
    }
    int result =
        setsockopt(fd, SOL_CAN_RAW, CAN_RAW_FILTER, filters, (socklen_t)(count * sizeof *filters));

    g_free(filters);
    return result == 0;
}

/* An unplugged adapter takes the socket's filters with it, so they are set each time. */
static bool attach(struct link *link, int index)
{
    const struct socketcan *can = link->own;
    const struct sockaddr_can address = {.can_family = AF_CAN, .can_ifindex = index};

    /* Changes of state only: single bus errors come by the thousand. */
    return set_filters(can->fd, link->rx_queue.filters) &&
           set_option(can->fd, SOL_CAN_RAW, CAN_RAW_ERR_FILTER,
                      CAN_ERR_BUSOFF | CAN_ERR_RESTARTED | CAN_ERR_CRTL) &&
           bind(can->fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

static enum bus_error error_of(enum interface_state state)
{
    if (state == INTERFACE_BUS_OFF) {
        return BUS_ERROR_BUS_OFF;
    }
    return state == INTERFACE_DOWN ? BUS_ERROR_DOWN : BUS_ERROR_GONE;
}

static void on_search_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct link *link = timer->data;
    const struct socketcan *can = link->own;
    struct interface interface = interface_find(can->fd, link->name);

    (void)events;
    if (interface.state == INTERFACE_UP && attach(link, interface.index)) {
        link->bus_state.controller_in_error = false;
        ev_timer_stop(loop, timer);
    } else {
        bus_state_note(&link->bus_state, error_of(interface.state), clock_now_us());
    }
}

/* Says nothing yet: an adapter that is being unplugged goes down first. */
static void start_search(struct link *link)
{
    struct socketcan *can = link->own;

    if (!ev_is_active(&can->search_timer)) {
        ev_timer_again(link->loop, &can->search_timer);
    }
}

static int64_t stamp_of(const struct msghdr *message, int64_t wall_offset_us)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    struct timeval stamp;

    if (control == NULL || control->cmsg_type != SCM_TIMESTAMP) {
        return RX_QUEUE_NO_STAMP;
    }
    memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    return stamp.tv_sec * US_PER_S + stamp.tv_usec - wall_offset_us;
}

static void take_message(struct link *link, size_t index, int64_t wall_offset_us)
{
    struct socketcan *can = link->own;
    struct msghdr *message = &can->messages[index].msg_hdr;
    struct frame frame = frame_from_kernel(&can->slots[index].frame, can->messages[index].msg_len);

    if (frame.type == FRAME_ERROR) {
        bus_state_note_error_frame(&link->bus_state, &frame, clock_now_us());
    } else {
        rx_queue_add(&link->rx_queue, &frame, stamp_of(message, wall_offset_us), can->fd);
        /* Not every adapter announces its recovery, but a frame off the wire proves it. */
        if ((message->msg_flags & MSG_DONTROUTE) == 0) {
            link->bus_state.controller_in_error = false;
        }
    }
    message->msg_controllen = sizeof can->slots[index].stamp;
}

/* Returns whether more may be waiting. */
static bool read_batch(struct link *link)
{
    struct socketcan *can = link->own;
    int count = recvmmsg(can->fd, can->messages, BATCH_FRAMES, 0, NULL);

    if (count < 0) {
        bool away = errno == ENETDOWN || errno == ENODEV;

        if (away) {
            start_search(link);
        }
        return away; /* the error overtakes the frames that came before it */
    }
    int64_t wall_offset_us = clock_wall_offset_us();

    for (size_t i = 0; i < (size_t)count; i++) {
        take_message(link, i, wall_offset_us);
    }
    return count == BATCH_FRAMES;
}

static void read_all(struct link *link)
{
    struct socketcan *can = link->own;
    int batches = 0;

    while (batches < 2 * LINK_CATCH_UP_READS && rx_queue_has_room(&link->rx_queue, BATCH_FRAMES) &&
           read_batch(link)) {
        batches++;
    }
    /* SO_RXQ_OVFL would tell only with the next frame, too late to excuse the gap. */
    uint32_t drops = batches > 0 ? socket_count(can->fd, SK_MEMINFO_DROPS) : can->drops;

    if (drops != can->drops) {
        bus_state_count_lost(&link->bus_state, drops - can->drops);
        rx_queue_forget_stamps(&link->rx_queue);
        can->drops = drops;
    }
}

static void on_readable(struct ev_loop *loop, ev_io *reader, int events)
{
    (void)loop;
    (void)events;
    read_all(reader->data);
}

/* Returns errno, or 0. */
static int write_frame(int fd, const struct frame *frame)
{
    struct canfd_frame raw = frame_to_kernel(frame);

    return write(fd, &raw, frame->fd ? CANFD_MTU : CAN_MTU) < 0 ? errno : 0;
}

/* Makers mark whole DBC files as CAN FD, and a bench often has a classic bus. */
static int write_what_fits(struct link *link, const struct frame *frame)
{
    struct socketcan *can = link->own;
    int error = write_frame(can->fd, frame);

    if (error != EINVAL || !frame->fd || frame->length > FRAME_CLASSIC_BYTES) {
        return error;
    }
    struct frame classic = *frame;

    if (!can->classic_told) {
        can->classic_told = true;
        tell_user(
            "notice: %s has no CAN FD, so %X and other CAN FD frames of up to 8 bytes go out as "
            "classic ones; for CAN FD, set it up with \"fd on\"",
            link->name, frame->id);
    }
    classic.fd = false;
    return write_frame(can->fd, &classic);
}

static bool send_frame(struct link *link, int64_t clock_us, const struct frame *frame,
                       int patience_ms)
{
    struct socketcan *can = link->own;
    int64_t now_us = link->now_us;

    (void)clock_us;
    if (ev_is_active(&can->search_timer)) {
        return false;
    }
    /* What is in the kernel's queue cannot be called back, so none is added behind a stuck one. */
    bool stuck =
        now_us - can->last_send_us > STUCK_US && socket_count(can->fd, SK_MEMINFO_WMEM_ALLOC) > 0;
    int error = stuck ? ENOBUFS : write_what_fits(link, frame);

    for (; (error == ENOBUFS || error == EAGAIN) && patience_ms > 0; patience_ms--) {
        g_usleep(US_PER_MS);
        error = write_what_fits(link, frame);
        now_us = clock_now_us();
    }
    if (error == 0) {
        can->last_send_us = now_us;
    } else if (error == ENOBUFS || error == EAGAIN) {
        bus_state_note(&link->bus_state, BUS_ERROR_NOT_SENT, now_us);
        return false;
    } else if (error == ENETDOWN || error == ENODEV || error == ENXIO) {
        start_search(link);
        return false;
    } else if (!can->rejection_told) {
        can->rejection_told = true;
        tell_user("%s rejects frame %X: %s%s", link->name, frame->id, strerror(error),
                  frame->fd ? ". It is CAN FD: set the interface up with \"fd on\", or \"mtu 72\" "
                              "for a virtual one"
                            : "");
    }
    return true;
}

static void prepare_reading(struct socketcan *can)
{
    for (size_t i = 0; i < BATCH_FRAMES; i++) {
        struct slot *slot = &can->slots[i];

        slot->vector = (struct iovec){&slot->frame, sizeof slot->frame};
        can->messages[i].msg_hdr = (struct msghdr){.msg_iov = &slot->vector,
                                                   .msg_iovlen = 1,
                                                   .msg_control = slot->stamp,
                                                   .msg_controllen = sizeof slot->stamp};
    }
    set_option(can->fd, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
    set_option(can->fd, SOL_SOCKET, SO_TIMESTAMP, 1);
    /* Only root may go beyond net.core.rmem_max. */
    if (!set_option(can->fd, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER_BYTES)) {
        set_option(can->fd, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_BYTES);
    }
}

static bool open_socketcan(struct link *link, struct problem *problem)
{
    struct socketcan *can = link->own = g_malloc0(sizeof *can);

    can->fd = socket(PF_CAN, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, CAN_RAW);
    if (can->fd < 0) {
        return interface_explain_no_socket(link->name, errno, problem);
    }
    struct interface interface = interface_find(can->fd, link->name);

    for (int i = 0; interface.state == INTERFACE_BUS_OFF && i < CARRIER_SEARCHES; i++) {
        ev_sleep(SEARCH_PERIOD_S);
        interface = interface_find(can->fd, link->name);
    }
    if (interface.state != INTERFACE_UP) {
        return interface_explain(can->fd, link->name, interface.state, problem);
    }
    prepare_reading(can);
    if (!attach(link, interface.index)) {
        return interface_explain_no_socket(link->name, errno, problem);
    }
    ev_timer_init(&can->search_timer, on_search_timer, 0, SEARCH_PERIOD_S);
    can->search_timer.data = link;
    link_watch(link, &can->reader, can->fd, on_readable);
    return true;
}

static void close_socketcan(struct link *link)
{
    struct socketcan *can = link->own;

    ev_io_stop(link->loop, &can->reader);
    ev_timer_stop(link->loop, &can->search_timer);
    if (can->fd >= 0) {
        close(can->fd);
    }
    g_free(can);
}

const struct link_kind link_socketcan = {open_socketcan, close_socketcan, read_all, send_frame,
                                         NULL};
