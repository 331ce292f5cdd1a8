/* The bench's tie to the real world: the one libev loop, the clock, and the bus if there is one.
 * Times are the bench's: zero at port_start_clock, and `speed` times as fast as the real clock. */
#pragma once

#include <glib.h>

#include "bus/bus.h"
#include "core/node/identifiers.h"
#include "setup/setup.h"

struct port_request {
    const char *bus;          /* NULL for none */
    const struct setup *node; /* ours, to filter for; NULL if the ECU is a DUT on the bus */
    double speed;
    bool stepped;  /* with a bus: the clock stands still, except in port_pass_time */
    bool lossless; /* every frame goes out, in order, as with a stepped clock */
    bool listen_only;
    bool hears_all; /* and not only what our node takes in */
    bool must_join; /* a TCP bus: it opens none of its own */
};

struct timed_frame {
    int64_t time_us;
    struct frame frame;
};

struct port {
    struct port_request request;
    struct ev_loop *loop; /* other watchers may share it */
    struct bus *bus;
    int64_t present_us; /* as of the last port_catch_up: no frame that is to come is earlier */
    int64_t closed_us;  /* when the other end closed the bus; else NEVER_US */
    GArray *arrivals;   /* of struct timed_frame */
    size_t next_arrival;
    bool signalled; /* by SIGINT or SIGTERM, while they are watched */

    int64_t zero_clock_us;
    ev_signal signals[2];
    ev_timer alarm;
    int64_t alarm_us;
    struct id_list received_ids;
    struct id_list sent_ids;
    GHashTable *clashes_told; /* a set of IDs */
};

/* It must not move while it is open, and needs closing only if it has opened. */
bool port_open(struct port *port, const struct port_request *request, struct problem *problem);

/* Returns false if the bus ended by failing. */
bool port_close(struct port *port, struct problem *problem);

/* Until port_unwatch_signals or port_close, SIGINT and SIGTERM only end a sleep and set
 * `signalled`. */
void port_watch_signals(struct port *port);
void port_unwatch_signals(struct port *port);

/* Makes the present time zero, and forgets the frames from before it. */
void port_start_clock(struct port *port);

/* Reads the clock, and collects the frames that have arrived by then. */
void port_catch_up(struct port *port);

/* Runs the loop until that time or any event, whichever is first. Then it catches up. */
void port_sleep(struct port *port, int64_t until_us);

/* The same for a step, which a watcher in the loop may be playing. A stepped clock jumps there. */
void port_pass_time(struct port *port, int64_t until_us);

/* Returns once the frames so far have left. */
void port_flush(struct port *port);

/* The time of the oldest frame that waits, or NEVER_US; and that frame. */
int64_t port_arrival_us(const struct port *port);
struct frame port_take_arrival(struct port *port);

void port_send(struct port *port, int64_t time_us, const struct frame *frame,
               enum delivery delivery);
