/* Tickers on an event loop. Usage: loops WAY */
#include <ev.h>
#include <glib-unix.h>

#include "ticker.h"

static void on_ev_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)timer, (void)events;
    tick();
}

static void on_ev_frame(struct ev_loop *loop, ev_io *reader, int events)
{
    (void)loop, (void)reader, (void)events;
    answer(0);
}

static void by_libev(void)
{
    ev_timer timer;
    ev_io reader;

    ev_timer_init(&timer, on_ev_timer, PERIOD_MS / 1000.0, PERIOD_MS / 1000.0);
    ev_io_init(&reader, on_ev_frame, bus, EV_READ);
    ev_timer_start(EV_DEFAULT, &timer);
    ev_io_start(EV_DEFAULT, &reader);
    ev_run(EV_DEFAULT, 0);
}

static gboolean on_glib_timer(void *queue)
{
    g_async_queue_push(queue, queue);
    return G_SOURCE_CONTINUE;
}

static gboolean on_glib_frame(int fd, GIOCondition condition, void *unused)
{
    (void)fd, (void)condition, (void)unused;
    return answer(0);
}

static void *tick_on_demand(void *queue)
{
    while (g_async_queue_timeout_pop(queue, 2 * PERIOD_US) != NULL) {
        tick();
    }
    abort();
}

static void by_glib(void)
{
    GAsyncQueue *queue = g_async_queue_new();

    g_thread_new("ticker", tick_on_demand, queue);
    g_timeout_add(PERIOD_MS, on_glib_timer, queue);
    g_unix_fd_add(bus, G_IO_IN, on_glib_frame, NULL);
    g_main_loop_run(g_main_loop_new(NULL, FALSE));
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {{"libev", by_libev}, {"glib", by_glib}, {NULL, NULL}};

    (void)argc;
    bus = open_on("can0");
    return run_way(ways, argv[1]);
}
