#include "bench/port.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "base/async_writer.h"

/* The most that a SocketCAN socket takes. With more, we sift the frames ourselves. */
enum {
    FILTERS_MAX = 512,
};

/* At a speed that the machine cannot reach, signals and the panel still get their turn. */
#define TURN_MAX_US (60 * US_PER_S)

#define POLL_US US_PER_MS

static int64_t time_at(const struct port *port, int64_t clock_us)
{
    if (port->request.stepped) {
        return port->present_us;
    }
    double speed = port->request.speed;
    int64_t limit_us = speed > 1 ? port->present_us + TURN_MAX_US : NEVER_US;

    return (int64_t)fmin((double)(clock_us - port->zero_clock_us) * speed, (double)limit_us);
}

static int64_t clock_at(const struct port *port, int64_t time_us)
{
    return port->zero_clock_us +
           (int64_t)fmin(ceil((double)time_us / port->request.speed), (double)NEVER_US);
}

static void warn_of_clash(const struct port *port, const struct frame *frame)
{
    const struct node_setup *node = &port->request.node->node;
    const char *advice = "stop it, or move ours in a copy of fanecu.dbc (--dbc)";

    if (node->diag.enabled && frame->id == node->diag.ids[frame->extended].reply) {
        advice = "if it is a real ECM, add --no-diag";
    } else if (node->xcp.enabled && frame->id == node->xcp.reply_id) {
        advice = "move ours with --set xcp.request_id=ID and --set xcp.reply_id=ID";
    }
    tell_user("%s: another node sends on %0*X, one of our IDs; %s", bus_name(port->bus),
              frame->extended ? 8 : 3, frame->id, advice);
}

static bool clashes(struct port *port, const struct frame *frame)
{
    guint key = frame->id << 1 | frame->extended;

    if (!id_list_matches(&port->sent_ids, frame)) {
        return false;
    }
    if (g_hash_table_add(port->clashes_told, GUINT_TO_POINTER(key)) && !port->request.listen_only) {
        warn_of_clash(port, frame);
    }
    return true;
}

static bool hears_all(const struct port *port)
{
    return port->request.node == NULL || port->request.hears_all ||
           node_hears_all_traffic(&port->request.node->node);
}

static void on_received(void *context, int64_t clock_us, const struct frame *frame)
{
    struct port *port = context;
    struct timed_frame arrival = {time_at(port, clock_us), *frame};

    /* A replay ignores a frame that clashes, so the node and the recording do too. */
    if (id_list_matches(&port->received_ids, frame) || (!clashes(port, frame) && hears_all(port))) {
        g_array_append_val(port->arrivals, arrival);
    }
}

static void on_closed(void *context)
{
    struct port *port = context;

    port->closed_us = time_at(port, clock_now_us());
    if (port->request.node == NULL || !bus_is_pipe(port->request.bus)) {
        tell_user("the other end has closed the bus");
    }
}

/* Ringing ends the loop's wait, and that is all it has to do. */
static void on_alarm(struct ev_loop *loop, ev_timer *alarm, int events)
{
    (void)loop;
    (void)alarm;
    (void)events;
}

static bool open_bus(struct port *port, struct problem *problem)
{
    const struct setup *setup = port->request.node;
    struct id_list *received = &port->received_ids;
    struct id_list *sent = &port->sent_ids;
    g_autofree struct id_filter *filters = NULL;
    struct bus_request request = {.name = port->request.bus,
                                  .listen_only = port->request.listen_only,
                                  .stepped = port->request.stepped || port->request.lossless,
                                  .must_join = port->request.must_join,
                                  .may_join = true,
                                  .context = port,
                                  .received = on_received,
                                  .ended = on_closed};

    if (setup != NULL) {
        if (!request.listen_only &&
            !bindings_check_sent_ids(&setup->bindings, &setup->node, problem)) {
            return false;
        }
        *received = node_received_ids(&setup->node);
        *sent = node_sent_ids(&setup->node);
        request.filter_count = id_list_expand(received, NULL) + id_list_expand(sent, NULL);
        filters = g_new(struct id_filter, request.filter_count);
        id_list_expand(sent, filters + id_list_expand(received, filters));
        request.filters = hears_all(port) || request.filter_count > FILTERS_MAX ? NULL : filters;
    }
    port->bus = bus_open(port->loop, &request, problem);
    return port->bus != NULL;
}

bool port_open(struct port *port, const struct port_request *request, struct problem *problem)
{
    make_stderr_async();
    *port =
        (struct port){.request = *request, .loop = ev_loop_new(EVFLAG_AUTO), .closed_us = NEVER_US};
    if (port->loop == NULL) {
        return fail_outside(problem, "cannot start the event loop; check LIBEV_FLAGS");
    }
    if (request->bus != NULL && !open_bus(port, problem)) {
        ev_loop_destroy(port->loop);
        return false;
    }
    ev_init(&port->alarm, on_alarm);
    port->clashes_told = g_hash_table_new(NULL, NULL);
    port->arrivals = g_array_new(false, false, sizeof(struct timed_frame));
    return true;
}

bool port_close(struct port *port, struct problem *problem)
{
    port_unwatch_signals(port);

    bool sound = port->bus == NULL || bus_close(port->bus, problem);

    ev_loop_destroy(port->loop);
    g_hash_table_unref(port->clashes_told);
    g_array_unref(port->arrivals);
    return sound;
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    struct port *port = watcher->data;

    (void)loop;
    (void)events;
    port->signalled = true;
}

void port_watch_signals(struct port *port)
{
    for (size_t i = 0; i < G_N_ELEMENTS(port->signals); i++) {
        ev_signal_init(&port->signals[i], on_signal, i == 0 ? SIGINT : SIGTERM);
        port->signals[i].data = port;
        ev_signal_start(port->loop, &port->signals[i]);
    }
}

void port_unwatch_signals(struct port *port)
{
    for (size_t i = 0; i < G_N_ELEMENTS(port->signals) && ev_is_active(&port->signals[i]); i++) {
        ev_signal_stop(port->loop, &port->signals[i]);
        /* timeout(1), for one, signals twice, and the second must not cut the files short. */
        signal(port->signals[i].signum, port->signalled ? SIG_IGN : SIG_DFL);
    }
}

static int64_t read_clock_us(struct port *port)
{
    return port->bus != NULL ? bus_catch_up(port->bus) : clock_now_us();
}

void port_start_clock(struct port *port)
{
    port->zero_clock_us = read_clock_us(port);
    port->present_us = 0;
    port->next_arrival = 0;
    g_array_set_size(port->arrivals, 0);
    ev_timer_stop(port->loop, &port->alarm);
}

void port_catch_up(struct port *port)
{
    if (port->request.stepped) {
        bus_read_all(port->bus);
    } else {
        port->present_us = time_at(port, read_clock_us(port));
    }
}

void port_sleep(struct port *port, int64_t until_us)
{
    if (!port->request.stepped && (until_us != port->alarm_us || !ev_is_active(&port->alarm))) {
        port->alarm_us = until_us;
        clock_set_alarm(port->loop, &port->alarm, clock_at(port, until_us));
        if (port->bus != NULL) {
            bus_expect_wake(port->bus, clock_at(port, until_us));
        }
    }
    ev_run(port->loop, EVRUN_ONCE);
    port_catch_up(port);
}

void port_pass_time(struct port *port, int64_t until_us)
{
    if (port->request.stepped) {
        port->present_us = until_us;
    } else if (ev_depth(port->loop) == 0) {
        port_sleep(port, until_us);
    } else {
        /* The watcher that plays the step must not be called again, so the loop cannot run. */
        g_usleep((unsigned long)CLAMP(clock_at(port, until_us) - clock_now_us(), 0, POLL_US));
        if (port->bus != NULL) {
            bus_flush(port->bus);
            bus_read_all(port->bus);
        }
        port_catch_up(port);
    }
}

void port_flush(struct port *port)
{
    if (port->bus != NULL) {
        bus_flush(port->bus);
    }
}

int64_t port_arrival_us(const struct port *port)
{
    return port->next_arrival < port->arrivals->len
               ? g_array_index(port->arrivals, struct timed_frame, port->next_arrival).time_us
               : NEVER_US;
}

struct frame port_take_arrival(struct port *port)
{
    struct frame frame =
        g_array_index(port->arrivals, struct timed_frame, port->next_arrival++).frame;

    if (port->next_arrival == port->arrivals->len) {
        port->next_arrival = 0;
        g_array_set_size(port->arrivals, 0);
    }
    return frame;
}

void port_send(struct port *port, int64_t time_us, const struct frame *frame,
               enum delivery delivery)
{
    if (port->bus != NULL) {
        bus_send(port->bus, clock_at(port, time_us), frame, delivery);
    }
}
