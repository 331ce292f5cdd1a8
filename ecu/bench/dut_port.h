/* The wire between a scenario and the ECU under test: to a node in this process, in virtual time,
 * or to whatever is on a bus, in real time. Either way, frames come back one by one, in order. */
#pragma once

#include "bus/bus.h"

struct heard_frame {
    int64_t time_us;
    struct frame frame;
};

struct dut_port {
    struct node *node; /* NULL on a bus */
    int64_t now_us;    /* how far dut_port_receive has got, which on a bus may trail the clock */

    struct heard_frame *arrivals;
    size_t arrival_count;
    size_t arrival_room;
    size_t next_arrival;

    struct bus *bus;
    struct ev_loop *loop;
    ev_timer alarm;
    int64_t zero_clock_us;
};

/* The DUT port must not move while it is open. The node must be at time zero. */
void dut_port_open_node(struct dut_port *dut_port, struct node *node);
bool dut_port_open_bus(struct dut_port *dut_port, const char *bus_name, struct problem *problem);

/* Returns false if the bus ended by failing. */
bool dut_port_close(struct dut_port *dut_port, struct problem *problem);

/* On a bus: makes the present time zero, and forgets the frames from before it. */
void dut_port_restart_clock(struct dut_port *dut_port);

/* What the clock says; in virtual time, now_us. */
int64_t dut_port_present_us(const struct dut_port *dut_port);

void dut_port_send(struct dut_port *dut_port, const struct frame *frame, enum delivery delivery);

/* Moves now_us towards `until_us`, and stops at the next frame, good until the next call. It may
 * also stop short with no frame, where the caller should look at the node or the clock. */
const struct frame *dut_port_receive(struct dut_port *dut_port, int64_t until_us);
