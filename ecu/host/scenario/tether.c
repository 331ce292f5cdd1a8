#include "host/scenario/tether.h"

#include <stdlib.h>

#include "host/text/allocate.h"

/* So that a bus that has gone silent is noticed soon. */
#define LONGEST_SLEEP_US (100 * US_PER_MS)

static void keep_arrival(struct tether *tether, int64_t time_us, const struct frame *frame)
{
    if (tether->arrival_count == tether->arrival_room) {
        tether->arrivals =
            grow_array(tether->arrivals, tether->arrival_room++, sizeof *tether->arrivals);
    }
    tether->arrivals[tether->arrival_count++] = (struct heard_frame){time_us, *frame};
}

static void node_sent(void *context, int64_t time_us, const struct frame *frame,
                      enum delivery delivery)
{
    (void)delivery;
    keep_arrival(context, time_us, frame);
}

void tether_open_node(struct tether *tether, struct node *node)
{
    *tether = (struct tether){.node = node};
    node_add_observer(node, (struct node_observer){.context = tether, .sent = node_sent});
}

static void bus_received(void *context, int64_t clock_us, const struct frame *frame)
{
    struct tether *tether = context;

    if (clock_us >= tether->zero_clock_us) {
        keep_arrival(tether, clock_us - tether->zero_clock_us, frame);
    }
}

static void bus_ended(void *context)
{
    (void)context;
    tell_user("the other end has closed the bus");
}

/* Ringing ends the loop's wait, and that is all it has to do. */
static void alarm_rang(struct ev_loop *loop, ev_timer *alarm, int events)
{
    (void)loop;
    (void)alarm;
    (void)events;
}

bool tether_open_bus(struct tether *tether, const char *bus_name, struct problem *problem)
{
    struct bus_request request = {.name = bus_name,
                                  .may_join = true,
                                  .context = tether,
                                  .received = bus_received,
                                  .ended = bus_ended};

    *tether = (struct tether){.loop = ev_loop_new(EVFLAG_AUTO), .zero_clock_us = clock_now_us()};
    if (tether->loop == NULL) {
        return fail_outside(problem, "cannot start an event loop; check LIBEV_FLAGS");
    }
    ev_timer_init(&tether->alarm, alarm_rang, 0, 0);
    tether->bus = bus_open(tether->loop, &request, problem);
    if (tether->bus == NULL) {
        ev_loop_destroy(tether->loop);
    }
    return tether->bus != NULL;
}

bool tether_close(struct tether *tether, struct problem *problem)
{
    bool sound = true;

    if (tether->bus != NULL) {
        sound = bus_close(tether->bus, problem);
        ev_loop_destroy(tether->loop);
    }
    free(tether->arrivals);
    return sound;
}

void tether_restart_clock(struct tether *tether)
{
    tether->zero_clock_us = bus_catch_up(tether->bus);
    tether->now_us = 0;
    tether->arrival_count = 0;
    tether->next_arrival = 0;
}

int64_t tether_present_us(const struct tether *tether)
{
    return tether->node != NULL ? tether->now_us : clock_now_us() - tether->zero_clock_us;
}

void tether_send(struct tether *tether, const struct frame *frame, enum delivery delivery)
{
    if (tether->node != NULL) {
        node_receive(tether->node, tether->now_us, frame);
    } else {
        bus_send(tether->bus, tether->zero_clock_us + tether->now_us, frame, delivery);
    }
}

/* Both return how far they have looked: no frame that is still to come is earlier. */
static int64_t run_node(struct tether *tether, int64_t until_us)
{
    int64_t reached_us = earlier_us(tether->node->deadline_us, until_us);

    node_advance(tether->node, reached_us);
    return reached_us;
}

static int64_t listen_to_bus(struct tether *tether, int64_t until_us)
{
    clock_set_alarm(tether->loop, &tether->alarm, tether->zero_clock_us + until_us);
    bus_expect_wake(tether->bus, tether->zero_clock_us + until_us);
    ev_run(tether->loop, EVRUN_ONCE);
    return bus_catch_up(tether->bus) - tether->zero_clock_us;
}

static void move_to(struct tether *tether, int64_t time_us)
{
    tether->now_us = later_us(tether->now_us, time_us);
}

const struct frame *tether_receive(struct tether *tether, int64_t until_us)
{
    int64_t reached_us = NEVER_US;

    if (tether->node == NULL) {
        until_us = earlier_us(until_us, tether->now_us + LONGEST_SLEEP_US);
    }
    if (tether->next_arrival == tether->arrival_count) {
        tether->next_arrival = tether->arrival_count = 0;
        reached_us =
            tether->node != NULL ? run_node(tether, until_us) : listen_to_bus(tether, until_us);
    }
    if (tether->next_arrival < tether->arrival_count &&
        tether->arrivals[tether->next_arrival].time_us <= until_us) {
        move_to(tether, tether->arrivals[tether->next_arrival].time_us);
        return &tether->arrivals[tether->next_arrival++].frame;
    }
    move_to(tether, earlier_us(reached_us, until_us));
    return NULL;
}
