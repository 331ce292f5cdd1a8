#include "bus/bus.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

#include "bus/link.h"
#include "bus/tx_queue.h"

/* Beyond the jitter of a busy machine, and short of any timeout. */
#define STALL_US (50 * US_PER_MS)

/* A full CAN queue polls as writable, so only a timer can wait for it. */
#define RETRY_MIN_US US_PER_MS
#define RETRY_MAX_US (100 * US_PER_MS)

struct bus {
    struct link link; /* first, so that a link is its bus */
    const struct link_kind *kind;
    int64_t heard_until_us;
    int64_t wake_due_us;
    bool end_told;
    struct tx_queue tx_queue;
    ev_timer flush_timer;
    bool holding;     /* late frames wait for the flush timer */
    int64_t retry_us; /* 0 unless the bus is refusing frames */
};

static void flush(struct bus *bus, int64_t now_us)
{
    struct instant instant = instant_at(now_us);
    const struct tx_entry *next;

    if (bus->retry_us > 0) {
        tx_queue_expire(&bus->tx_queue, now_us);
    }
    while ((next = tx_queue_next(&bus->tx_queue, &instant)) != NULL) {
        if (!bus->kind->send(&bus->link, next->due_us, &next->frame)) {
            bus->retry_us = CLAMP(2 * bus->retry_us, RETRY_MIN_US, RETRY_MAX_US);
            clock_set_alarm(bus->link.loop, &bus->flush_timer, now_us + bus->retry_us);
            return;
        }
        instant.now_us = clock_now_us();
        tx_queue_remove(&bus->tx_queue, next, instant.now_us);
        bus_state_note_traffic(&bus->link.bus_state, instant.now_us);
    }
    bus->retry_us = 0;
    if (bus->tx_queue.count > 0) {
        clock_set_alarm(bus->link.loop, &bus->flush_timer, instant.wake_us);
    }
}

static void on_flush_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct bus *bus = timer->data;

    (void)loop;
    (void)events;
    bus->holding = false;
    flush(bus, clock_now_us());
}

void bus_send(struct bus *bus, int64_t clock_us, const struct frame *frame, enum delivery delivery)
{
    if (bus->link.request.listen_only) {
        return;
    }
    int64_t now_us = clock_now_us();

    tx_queue_add(&bus->tx_queue, &(struct tx_entry){*frame, delivery, clock_us, now_us});
    if (bus->retry_us > 0 || bus->holding) {
        return;
    }
    if (now_us - clock_us > STALL_US) {
        /* Newer frames may follow before the loop turns again. */
        bus->holding = true;
        clock_set_alarm(bus->link.loop, &bus->flush_timer, now_us);
    } else {
        flush(bus, now_us);
    }
}

int64_t bus_catch_up(struct bus *bus)
{
    struct link *link = &bus->link;
    int64_t now_us = clock_now_us();

    if (now_us - bus->wake_due_us > STALL_US) {
        bus->wake_due_us = now_us;
        bus->kind->read_all(link);
        rx_queue_spread(&link->rx_queue, bus->heard_until_us, now_us);
    }
    for (size_t i = 0; i < link->rx_queue.entries->len; i++) {
        const struct rx_entry *entry = rx_queue_at(&link->rx_queue, i);

        bus->heard_until_us = CLAMP(entry->clock_us, bus->heard_until_us, now_us);
        link->request.received(link->request.context, bus->heard_until_us, &entry->frame);
    }
    if (link->rx_queue.entries->len > 0) {
        bus_state_note_traffic(&link->bus_state, now_us);
        g_array_set_size(link->rx_queue.entries, 0);
    }
    bus->heard_until_us = now_us;
    if (link->ended && !bus->end_told) {
        bus->end_told = true;
        link->request.ended(link->request.context);
    }
    return now_us;
}

void bus_expect_wake(struct bus *bus, int64_t clock_us)
{
    bus->wake_due_us = clock_us;
}

static void deliver(struct link *link)
{
    bus_catch_up((struct bus *)link);
}

bool bus_is_pipe(const char *name)
{
    return strcmp(name, "-") == 0;
}

static const struct link_kind *kind_named(const char *name)
{
    if (bus_is_pipe(name)) {
        return &link_pipe;
    }
    return g_ascii_strncasecmp(name, "tcp:", 4) == 0 ? &link_tcp : &link_socketcan;
}

static void release(struct bus *bus)
{
    ev_timer_stop(bus->link.loop, &bus->flush_timer);
    bus->kind->close(&bus->link);
    rx_queue_free(&bus->link.rx_queue);
    g_free(bus);
}

struct bus *bus_open(struct ev_loop *loop, const struct bus_request *request,
                     struct problem *problem)
{
    struct bus *bus = g_malloc0(sizeof *bus);
    struct link *link = &bus->link;

    signal(SIGPIPE, SIG_IGN);
    bus->kind = kind_named(request->name);
    bus->heard_until_us = clock_now_us();
    bus->wake_due_us = NEVER_US;
    ev_init(&bus->flush_timer, on_flush_timer);
    bus->flush_timer.data = bus;

    link->loop = loop;
    link->request = *request;
    link->deliver = deliver;
    g_strlcpy(link->name, request->name, sizeof link->name);
    link->bus_state.interface = bus->kind == &link_socketcan ? link->name : "can0";
    rx_queue_init(&link->rx_queue, request->filters, request->filter_count);
    if (!bus->kind->open(link, problem)) {
        release(bus);
        return NULL;
    }
    return bus;
}

bool bus_close(struct bus *bus, struct problem *problem)
{
    flush(bus, clock_now_us());
    bus_state_tell_total(&bus->link.bus_state);
    bool failed = bus->link.failure.text[0] != '\0';

    if (failed) {
        *problem = bus->link.failure;
    }
    release(bus);
    return !failed;
}

const char *bus_name(const struct bus *bus)
{
    return bus->link.name;
}

const char *bus_interface(const struct bus *bus)
{
    return bus->link.bus_state.interface;
}
