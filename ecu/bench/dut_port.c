#include "bench/dut_port.h"

#include <stdlib.h>

#include "base/allocate.h"

/* So that a bus that has gone silent is noticed soon. */
#define LONGEST_SLEEP_US (100 * US_PER_MS)

static void keep_arrival(struct dut_port *dut_port, int64_t time_us, const struct frame *frame)
{
    if (dut_port->arrival_count == dut_port->arrival_room) {
        dut_port->arrivals =
            grow_array(dut_port->arrivals, dut_port->arrival_room++, sizeof *dut_port->arrivals);
    }
    dut_port->arrivals[dut_port->arrival_count++] = (struct heard_frame){time_us, *frame};
}

static void node_sent(void *context, int64_t time_us, const struct frame *frame,
                      enum delivery delivery)
{
    (void)delivery;
    keep_arrival(context, time_us, frame);
}

void dut_port_open_node(struct dut_port *dut_port, struct node *node)
{
    *dut_port = (struct dut_port){.node = node};
    node_add_observer(node, (struct node_observer){.context = dut_port, .sent = node_sent});
}

static void bus_received(void *context, int64_t clock_us, const struct frame *frame)
{
    struct dut_port *dut_port = context;

    if (clock_us >= dut_port->zero_clock_us) {
        keep_arrival(dut_port, clock_us - dut_port->zero_clock_us, frame);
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

bool dut_port_open_bus(struct dut_port *dut_port, const char *bus_name, struct problem *problem)
{
    struct bus_request request = {.name = bus_name,
                                  .may_join = true,
                                  .context = dut_port,
                                  .received = bus_received,
                                  .ended = bus_ended};

    *dut_port =
        (struct dut_port){.loop = ev_loop_new(EVFLAG_AUTO), .zero_clock_us = clock_now_us()};
    if (dut_port->loop == NULL) {
        return fail_outside(problem, "cannot start an event loop; check LIBEV_FLAGS");
    }
    ev_timer_init(&dut_port->alarm, alarm_rang, 0, 0);
    dut_port->bus = bus_open(dut_port->loop, &request, problem);
    if (dut_port->bus == NULL) {
        ev_loop_destroy(dut_port->loop);
    }
    return dut_port->bus != NULL;
}

bool dut_port_close(struct dut_port *dut_port, struct problem *problem)
{
    bool sound = true;

    if (dut_port->bus != NULL) {
        sound = bus_close(dut_port->bus, problem);
        ev_loop_destroy(dut_port->loop);
    }
    free(dut_port->arrivals);
    return sound;
}

void dut_port_restart_clock(struct dut_port *dut_port)
{
    dut_port->zero_clock_us = bus_catch_up(dut_port->bus);
    dut_port->now_us = 0;
    dut_port->arrival_count = 0;
    dut_port->next_arrival = 0;
}

int64_t dut_port_present_us(const struct dut_port *dut_port)
{
    return dut_port->node != NULL ? dut_port->now_us : clock_now_us() - dut_port->zero_clock_us;
}

void dut_port_send(struct dut_port *dut_port, const struct frame *frame, enum delivery delivery)
{
    if (dut_port->node != NULL) {
        node_receive(dut_port->node, dut_port->now_us, frame);
    } else {
        bus_send(dut_port->bus, dut_port->zero_clock_us + dut_port->now_us, frame, delivery);
    }
}

/* Both return how far they have looked: no frame that is still to come is earlier. */
static int64_t run_node(struct dut_port *dut_port, int64_t until_us)
{
    int64_t reached_us = earlier_us(dut_port->node->deadline_us, until_us);

    node_advance(dut_port->node, reached_us);
    return reached_us;
}

static int64_t listen_to_bus(struct dut_port *dut_port, int64_t until_us)
{
    clock_set_alarm(dut_port->loop, &dut_port->alarm, dut_port->zero_clock_us + until_us);
    bus_expect_wake(dut_port->bus, dut_port->zero_clock_us + until_us);
    ev_run(dut_port->loop, EVRUN_ONCE);
    return bus_catch_up(dut_port->bus) - dut_port->zero_clock_us;
}

static void move_to(struct dut_port *dut_port, int64_t time_us)
{
    dut_port->now_us = later_us(dut_port->now_us, time_us);
}

const struct frame *dut_port_receive(struct dut_port *dut_port, int64_t until_us)
{
    int64_t reached_us = NEVER_US;

    if (dut_port->node == NULL) {
        until_us = earlier_us(until_us, dut_port->now_us + LONGEST_SLEEP_US);
    }
    if (dut_port->next_arrival == dut_port->arrival_count) {
        dut_port->next_arrival = dut_port->arrival_count = 0;
        reached_us = dut_port->node != NULL ? run_node(dut_port, until_us)
                                            : listen_to_bus(dut_port, until_us);
    }
    if (dut_port->next_arrival < dut_port->arrival_count &&
        dut_port->arrivals[dut_port->next_arrival].time_us <= until_us) {
        move_to(dut_port, dut_port->arrivals[dut_port->next_arrival].time_us);
        return &dut_port->arrivals[dut_port->next_arrival++].frame;
    }
    move_to(dut_port, earlier_us(reached_us, until_us));
    return NULL;
}
