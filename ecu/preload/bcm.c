/* The cyclic sending of the broadcast manager, as in the kernel's Documentation/networking/can.rst,
 * "Broadcast Manager protocol sockets". */
#include <linux/can/bcm.h>
#include <stdlib.h>
#include <string.h>

#include "preload/can.h"
#include "preload/timer.h"

#define NOT_GIVEN ", and the bench has only its cyclic sending; receive with a raw socket"

enum {
    FRAMES_MAX = 256,
};

struct task {
    struct timer timer;
    struct task *next;
    canid_t id;
    bool fd;
    uint32_t first_count; /* how many more go out at the first interval */
    int64_t first_interval_ns;
    int64_t interval_ns;
    uint32_t frame_count;
    uint32_t next_frame;
    struct canfd_frame frames[FRAMES_MAX];
};

struct bcm_socket {
    struct descriptor descriptor;
    struct task *tasks;
};

static void start_timer(struct task *task)
{
    int64_t interval_ns = task->first_count > 0 && task->first_interval_ns > 0
                              ? task->first_interval_ns
                              : task->interval_ns;

    task->timer.schedule = (struct schedule){interval_ns > 0, deadline_after(interval_ns), 0};
    timer_update(&task->timer);
}

/* The send comes last: it may let another thread run, which may delete the task. */
static void send_next(struct task *task, bool restarts_timer)
{
    struct canfd_frame frame = task->frames[task->next_frame];

    task->next_frame = task->next_frame + 1 < task->frame_count ? task->next_frame + 1 : 0;
    task->first_count -= task->first_count > 0;
    if (restarts_timer) {
        start_timer(task);
    }
    can_send(&frame, task->fd, NOBODY);
}

static void expire(struct timer *timer)
{
    send_next((struct task *)timer, true);
}

static void delete_task(struct task **place)
{
    struct task *task = *place;

    task->timer.schedule.runs = false;
    timer_update(&task->timer);
    *place = task->next;
    free(task);
}

static bool is_fd(const struct bcm_msg_head *head)
{
    return (head->flags & CAN_FD_FRAME) != 0;
}

static size_t frame_bytes(const struct bcm_msg_head *head)
{
    return is_fd(head) ? CANFD_MTU : CAN_MTU;
}

static struct canfd_frame frame_at(const struct bcm_msg_head *head, const char *frames,
                                   size_t index)
{
    struct canfd_frame frame = {0};

    memcpy(&frame, frames + index * frame_bytes(head), frame_bytes(head));
    return frame;
}

static bool has_frames(const struct bcm_msg_head *head, const char *frames, size_t bytes)
{
    bool sound = head->nframes > 0 && head->nframes <= FRAMES_MAX &&
                 bytes >= head->nframes * frame_bytes(head);

    for (size_t i = 0; sound && i < head->nframes; i++) {
        sound = frame_at(head, frames, i).len <= (is_fd(head) ? CANFD_MAX_DLEN : CAN_MAX_DLEN);
    }
    return sound;
}

static int64_t interval_ns(struct bcm_timeval interval)
{
    return to_ns(interval.tv_sec, interval.tv_usec * NS_PER_US);
}

static void set_up(struct task *task, const struct bcm_msg_head *head, const char *frames)
{
    if ((head->flags & TX_COUNTEVT) != 0) {
        refuse("asks a BCM socket for TX_EXPIRED" NOT_GIVEN);
    }
    task->timer.expire = expire;
    task->id = head->can_id;
    task->fd = is_fd(head);
    for (size_t i = 0; i < head->nframes; i++) {
        task->frames[i] = frame_at(head, frames, i);
        if ((head->flags & TX_CP_CAN_ID) != 0) {
            task->frames[i].can_id = head->can_id;
        }
    }
    if (task->frame_count != head->nframes || (head->flags & TX_RESET_MULTI_IDX) != 0) {
        task->next_frame = 0;
    }
    task->frame_count = head->nframes;
    if ((head->flags & SETTIMER) != 0) {
        task->first_count = head->count;
        task->first_interval_ns = interval_ns(head->ival1);
        task->interval_ns = interval_ns(head->ival2);
        task->timer.schedule.runs &= task->first_interval_ns > 0 || task->interval_ns > 0;
        timer_update(&task->timer);
    }
    if ((head->flags & (STARTTIMER | TX_ANNOUNCE)) != 0) {
        send_next(task, (head->flags & STARTTIMER) != 0);
    }
}

/* Returns errno, or 0. */
static int obey(struct bcm_socket *socket, const struct bcm_msg_head *head, const char *frames,
                size_t bytes)
{
    struct task **place = &socket->tasks;

    while (*place != NULL && ((*place)->id != head->can_id || (*place)->fd != is_fd(head))) {
        place = &(*place)->next;
    }
    if (head->opcode == RX_SETUP) {
        refuse("has a BCM socket filter frames (RX_SETUP)" NOT_GIVEN);
    }
    if (head->opcode == TX_SETUP && has_frames(head, frames, bytes)) {
        if (*place == NULL && (*place = calloc(1, sizeof **place)) == NULL) {
            return ENOMEM;
        }
        set_up(*place, head, frames);
    } else if (head->opcode == TX_SEND && head->nframes == 1 && has_frames(head, frames, bytes)) {
        struct canfd_frame frame = frame_at(head, frames, 0);

        can_send(&frame, is_fd(head), NOBODY);
    } else if (head->opcode == TX_DELETE && *place != NULL) {
        delete_task(place);
    } else if (head->opcode != TX_READ || *place == NULL) {
        return EINVAL; /* by which python-can learns that an ID is free */
    }
    return 0;
}

static ssize_t take_message(struct descriptor *descriptor, const void *bytes, size_t count,
                            bool addressed)
{
    struct bcm_msg_head head;

    (void)addressed;
    if (count < sizeof head) {
        return fail_with(EINVAL);
    }
    memcpy(&head, bytes, sizeof head);

    int error =
        obey((void *)descriptor, &head, (const char *)bytes + sizeof head, count - sizeof head);

    count_busy_call();
    return error == 0 ? (ssize_t)count : fail_with(error);
}

static ssize_t refuse_reading(struct descriptor *descriptor, int fd, struct msghdr *message,
                              int flags)
{
    (void)descriptor;
    (void)fd;
    (void)message;
    (void)flags;
    refuse("reads from a BCM socket" NOT_GIVEN);
}

static void close_socket(struct descriptor *descriptor)
{
    struct bcm_socket *socket = (void *)descriptor;

    while (socket->tasks != NULL) {
        delete_task(&socket->tasks);
    }
}

static const struct descriptor_kind bcm_kind = {true, refuse_reading, take_message, NULL,
                                                close_socket};

int bcm_open(int flags)
{
    return descriptor_open(sizeof(struct bcm_socket), &bcm_kind, flags);
}
