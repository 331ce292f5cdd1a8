#include "bus/bus.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

#include "bus/link.h"
#include "bus/slcan.h"
#include "bus/socketcand.h"
#include "bus/tx_queue.h"

/* Beyond the jitter of a busy machine, and short of any timeout. */
#define STALL_US (50 * US_PER_MS)

/* A full CAN queue polls as writable, so only a timer can wait for it. */
#define RETRY_MIN_US US_PER_MS
#define RETRY_MAX_US (100 * US_PER_MS)

enum {
    BACKLOG_ROUNDS_MAX = 64, /* a million frames: more than any socket holds */
};

struct bus {
    struct link link;
    const struct link_kind *kind;
    int64_t heard_until_us;
    int64_t wake_due_us;
    bool end_told;
    struct tx_queue tx_queue;
    ev_timer flush_timer;
    bool holding;     /* late frames wait for the flush timer */
    int64_t retry_us; /* 0 unless the bus is refusing frames */
};

static void retry_later(struct bus *bus, int64_t now_us)
{
    bus->retry_us = CLAMP(2 * bus->retry_us, RETRY_MIN_US, RETRY_MAX_US);
    clock_set_alarm(bus->link.loop, &bus->flush_timer, now_us + bus->retry_us);
}

static void flush(struct bus *bus, int64_t now_us)
{
    struct instant instant = instant_at(now_us);
    const struct tx_entry *next;

    if (bus->retry_us > 0) {
        tx_queue_expire(&bus->tx_queue, now_us);
    }
    while ((next = tx_queue_next(&bus->tx_queue, &instant)) != NULL) {
        bus->link.now_us = instant.now_us;
        if (!bus->kind->send(&bus->link, next->due_us, &next->frame, 0)) {
            retry_later(bus, now_us);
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
    int64_t now_us = bus->link.now_us = clock_now_us();

    if (bus->link.request.stepped && bus->tx_queue.count == 0) {
        if (bus->kind->send(&bus->link, clock_us, frame, LINK_PATIENCE_MS)) {
            bus_state_note_traffic(&bus->link.bus_state, now_us);
            return;
        }
        retry_later(bus, now_us);
    }
    if (bus->holding && bus->retry_us == 0 && bus->tx_queue.count == TX_QUEUE_FRAMES) {
        flush(bus, now_us); /* a node may have more messages than can wait */
    }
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

void bus_flush(struct bus *bus)
{
    if (bus->kind->drain != NULL) {
        bus->kind->drain(&bus->link);
    }
}

static void hand_over(struct bus *bus, int64_t now_us)
{
    struct link *link = &bus->link;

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
}

/* Returns whether it was so short that no more can be left. */
static bool read_backlog(struct bus *bus, int64_t now_us)
{
    struct rx_queue *queue = &bus->link.rx_queue;

    bus->kind->read_all(&bus->link);
    rx_queue_spread(queue, bus->heard_until_us, now_us);
    return queue->entries->len < LINK_READ_FRAMES;
}

void bus_read_all(struct bus *bus)
{
    int rounds = bus->link.request.stepped ? BACKLOG_ROUNDS_MAX : 1; /* a real clock cannot wait */
    bool done = false;

    for (int round = 0; !done && round < rounds; round++) {
        int64_t now_us = clock_now_us();

        done = read_backlog(bus, now_us);
        hand_over(bus, now_us);
    }
}

int64_t bus_catch_up(struct bus *bus)
{
    int64_t now_us = clock_now_us();

    if (now_us - bus->wake_due_us > STALL_US) {
        bus->wake_due_us = now_us;
        read_backlog(bus, now_us);
    }
    hand_over(bus, now_us);
    return now_us;
}

void bus_expect_wake(struct bus *bus, int64_t clock_us)
{
    bus->wake_due_us = clock_us;
}

bool bus_is_pipe(const char *name)
{
    return strcmp(name, "-") == 0;
}

static bool has_prefix(const char *name, const struct protocol *protocol)
{
    return g_ascii_strncasecmp(name, protocol->prefix, strlen(protocol->prefix)) == 0;
}

static const struct link_kind *kind_named(const char *name)
{
    if (bus_is_pipe(name)) {
        return &link_pipe;
    }
    if (has_prefix(name, &protocol_socketcand)) {
        return &link_socketcand;
    }
    return has_prefix(name, &protocol_slcan) ? &link_slcan : &link_socketcan;
}

/* Returns false if the link has failed, which its closing may be the first to show. */
static bool release(struct bus *bus, struct problem *problem)
{
    ev_timer_stop(bus->link.loop, &bus->flush_timer);
    bus->kind->close(&bus->link);
    bool failed = bus->link.failure.text[0] != '\0';

    if (failed) {
        *problem = bus->link.failure;
    }
    rx_queue_free(&bus->link.rx_queue);
    g_free(bus);
    return !failed;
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
    g_strlcpy(link->name, request->name, sizeof link->name);
    link->bus_state.interface = bus->kind == &link_socketcan ? link->name : "can0";
    rx_queue_init(&link->rx_queue, request->filters, request->filter_count);
    if (!bus->kind->open(link, problem)) {
        release(bus, problem);
        return NULL;
    }
    return bus;
}

bool bus_close(struct bus *bus, struct problem *problem)
{
    flush(bus, clock_now_us());
    bus_state_tell_total(&bus->link.bus_state);
    return release(bus, problem);
}

bool bus_was_joined(const struct bus *bus)
{
    return bus->link.joined;
}

const char *bus_name(const struct bus *bus)
{
    return bus->link.name;
}

const char *bus_interface(const struct bus *bus)
{
    return bus->link.bus_state.interface;
}
