/* One CAN bus in a libev loop: a SocketCAN interface, "-" for a pipe of candump lines, or
 * "tcp:[HOST:]PORT" and "socketcand:[HOST:]PORT" for clients of slcan and socketcand. Once open it
 * never blocks unless it is stepped, and it recovers from bus errors by itself, telling the user of
 * each once. Times are readings of bus/real_clock.h. */
#pragma once

#include "base/problem.h"
#include "bus/real_clock.h"
#include "bus/request.h"
#include "core/node/node.h"

struct bus;

/* Returns NULL after a problem. SIGPIPE is ignored from here on. */
struct bus *bus_open(struct ev_loop *loop, const struct bus_request *request,
                     struct problem *problem);

/* Frees it. Returns false if it ended by failing. */
bool bus_close(struct bus *bus, struct problem *problem);

/* As it was asked for, but with the real port. */
const char *bus_name(const struct bus *bus);

/* Whether it is a TCP bus that was open already. */
bool bus_was_joined(const struct bus *bus);

/* What candump lines call it. */
const char *bus_interface(const struct bus *bus);

/* Whether a bus of this name needs standard output for itself. */
bool bus_is_pipe(const char *name);

/* `clock_us` is when the frame was due. It goes out at once, unless it is late or the bus is
 * refusing frames: then it waits as `delivery` says, so that no burst or backlog follows.
 * A stepped bus sends every frame, in order, and `clock_us` is only its timestamp. */
void bus_send(struct bus *bus, int64_t clock_us, const struct frame *frame, enum delivery delivery);

/* On a stepped bus, waits until the frames so far have left. A peer that takes nothing for a second
 * is not waited for again until it reads. */
void bus_flush(struct bus *bus);

/* Hands over all that has arrived, without running the loop. */
void bus_read_all(struct bus *bus);

/* Call this after each turn of the loop, and before acting on the time. It hands over the frames
 * that have come, and returns the present. Those of a stall are spread over it, if they have no
 * times of their own. */
int64_t bus_catch_up(struct bus *bus);

/* When the caller's own timer is due. To wake much later than that is a stall. */
void bus_expect_wake(struct bus *bus, int64_t clock_us);
