#include "bench/live.h"

#include <glib.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "bench/recorder.h"
#include "bus/bus.h"
#include "core/node/identifiers.h"
#include "formats/nvm/nvm.h"

/* After a pipe's last line: long enough for the frame that shows its effect. */
#define LINGER_US (10 * US_PER_MS)

/* At a speed that the machine cannot reach, signals and the panel still get their turn. */
#define TURN_MAX_US (60 * US_PER_S)

static const int stop_signals[] = {SIGINT, SIGTERM};

struct live {
    struct live_request request;
    struct ev_loop *loop;
    struct bus *bus; /* may be NULL */
    struct nvm *nvm; /* may be NULL */
    struct recorder recorder;
    struct node node;
    struct live_peer peer;
    struct id_list received_ids;
    struct id_list sent_ids;
    bool clash_told[NODE_FILTERS_MAX];

    int64_t start_clock_us;
    int64_t end_us;
    int64_t timer_due_us;
    ev_timer timer;
    ev_prepare before_sleep;
    ev_signal signals[G_N_ELEMENTS(stop_signals)];
    bool signalled;
};

static int64_t time_at(const struct live *live, int64_t clock_us)
{
    double time_us = (double)(clock_us - live->start_clock_us) * live->request.speed;

    return (int64_t)fmin(time_us, (double)NEVER_US);
}

static int64_t clock_at(const struct live *live, int64_t time_us)
{
    return live->start_clock_us +
           (int64_t)fmin(ceil((double)time_us / live->request.speed), (double)NEVER_US);
}

static int64_t peer_deadline_us(const struct live *live)
{
    return live->peer.step != NULL ? live->peer.deadline_us(live->peer.context) : NEVER_US;
}

static void advance(struct live *live, int64_t time_us)
{
    for (int64_t due_us; (due_us = peer_deadline_us(live)) <= time_us && due_us < live->end_us;) {
        node_advance(&live->node, due_us);
        live->peer.step(live->peer.context, live->node.now_us);
    }
    node_advance(&live->node, earlier_us(time_us, live->end_us));
}

static void record(struct live *live, int64_t time_us, const struct frame *frame)
{
    recorder_record(&live->recorder, clock_log_time_us(live->start_clock_us + time_us),
                    live->bus != NULL ? bus_interface(live->bus) : "can0", frame);
}

static void on_sent(void *context, int64_t time_us, const struct frame *frame,
                    enum delivery delivery)
{
    struct live *live = context;

    if (live->bus != NULL) {
        bus_send(live->bus, live->start_clock_us + time_us, frame, delivery);
    }
    record(live, time_us, frame);
}

static void warn_of_clash(struct live *live, size_t index, const struct frame *frame)
{
    const struct diag_setup *diag = &live->request.setup->node.diag;
    bool is_reply = diag->enabled && frame->id == diag->ids[frame->extended].reply;

    if (live->clash_told[index] || live->request.listen_only) {
        return;
    }
    live->clash_told[index] = true;
    tell_user("%s: another node sends on %0*X, one of our IDs; %s", bus_name(live->bus),
              frame->extended ? 8 : 3, frame->id,
              is_reply ? "if it is a real ECM, add --no-diag"
                       : "stop it, or move ours in a copy of fanecu.dbc (--dbc)");
}

static bool clashes(struct live *live, const struct frame *frame)
{
    for (size_t i = 0; i < live->sent_ids.count; i++) {
        if (id_filter_matches(&live->sent_ids.filters[i], frame)) {
            warn_of_clash(live, i, frame);
            return true;
        }
    }
    return false;
}

static void on_received(void *context, int64_t clock_us, const struct frame *frame)
{
    struct live *live = context;

    /* A replay skips the same frames, so they stay out of the recording. */
    if (!id_list_matches(&live->received_ids, frame) && clashes(live, frame)) {
        return;
    }
    advance(live, clock_us > live->start_clock_us ? time_at(live, clock_us) : 0);
    record(live, live->node.now_us, frame);
    node_receive(&live->node, live->node.now_us, frame);
}

static void on_bus_ended(void *context)
{
    struct live *live = context;

    live->end_us = earlier_us(live->end_us, time_at(live, clock_now_us()) + LINGER_US);
}

void live_inject(struct live *live, const struct frame *frame)
{
    on_sent(live, live->node.now_us, frame, DELIVER_NEWEST);
    node_receive(&live->node, live->node.now_us, frame);
}

int64_t live_catch_up(struct live *live)
{
    if (live->bus != NULL) {
        advance(live, time_at(live, bus_catch_up(live->bus)));
    } else {
        advance(live, earlier_us(time_at(live, clock_now_us()), live->node.now_us + TURN_MAX_US));
    }
    return live->node.now_us;
}

void live_stop(struct live *live)
{
    live->end_us = live->node.now_us;
}

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop;
    (void)events;
    live_catch_up(timer->data);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    struct live *live = watcher->data;

    (void)loop;
    (void)events;
    live->signalled = true;
    live_catch_up(live);
    live_stop(live);
}

/* The chores come here, after the frames have gone out, whichever watcher moved the node. */
static void on_before_sleep(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    struct live *live = watcher->data;
    int64_t due_us =
        earlier_us(earlier_us(live->node.deadline_us, peer_deadline_us(live)), live->end_us);

    (void)events;
    if (live->nvm != NULL) {
        nvm_save(live->nvm, &live->node.control.memory);
    }
    if (!recorder_flush(&live->recorder) || live->node.now_us >= live->end_us) {
        ev_break(loop, EVBREAK_ALL);
    } else if (due_us != live->timer_due_us || !ev_is_active(&live->timer)) {
        live->timer_due_us = due_us;
        clock_set_alarm(loop, &live->timer, clock_at(live, due_us));
        if (live->bus != NULL) {
            bus_expect_wake(live->bus, clock_at(live, due_us));
        }
    }
}

static bool open_bus(struct live *live, struct problem *problem)
{
    const struct setup *setup = live->request.setup;
    const struct id_list *received = &live->received_ids;
    const struct id_list *sent = &live->sent_ids;
    struct id_filter filters[2 * NODE_FILTERS_MAX];
    const struct bus_request request = {
        .name = live->request.bus,
        .filters = node_hears_all_traffic(&setup->node) ? NULL : filters,
        .filter_count = (size_t)received->count + sent->count,
        .listen_only = live->request.listen_only,
        .context = live,
        .received = on_received,
        .ended = on_bus_ended,
    };

    if (!request.listen_only && !bindings_check_sent_ids(&setup->bindings, &setup->node, problem)) {
        return false;
    }
    memcpy(filters, received->filters, received->count * sizeof *filters);
    memcpy(filters + received->count, sent->filters, sent->count * sizeof *filters);
    live->bus = bus_open(live->loop, &request, problem);
    return live->bus != NULL;
}

static bool start_node(struct live *live, struct problem *problem)
{
    struct fault_memory memory;

    if (live->request.nvm_path != NULL) {
        live->nvm = nvm_open(live->request.nvm_path, &memory, problem);
        if (live->nvm == NULL) {
            return false;
        }
    }
    node_start(&live->node, &live->request.setup->node, live->nvm != NULL ? &memory : NULL);
    node_add_observer(&live->node, (struct node_observer){.context = live, .sent = on_sent});
    return true;
}

struct live *live_open(const struct live_request *request, struct problem *problem)
{
    struct ev_loop *loop = ev_loop_new(EVFLAG_AUTO);

    if (loop == NULL) {
        fail_outside(problem, "cannot start the event loop");
        return NULL;
    }
    struct live *live = g_malloc0(sizeof *live);

    live->loop = loop;
    live->request = *request;
    live->request.speed = request->bus == NULL && request->speed > 0 ? request->speed : 1;
    live->received_ids = node_received_ids(&request->setup->node);
    live->sent_ids = node_sent_ids(&request->setup->node);
    live->end_us = NEVER_US;
    if ((request->bus != NULL && !open_bus(live, problem)) || !start_node(live, problem)) {
        live_free(live);
        return NULL;
    }
    return live;
}

static bool close_bus_and_nvm(struct live *live, struct problem *problem)
{
    bool bus_well = live->bus == NULL || bus_close(live->bus, problem);
    bool nvm_well = nvm_close(live->nvm, problem);

    live->bus = NULL;
    live->nvm = NULL;
    return bus_well && nvm_well;
}

void live_free(struct live *live)
{
    struct problem unheard;

    close_bus_and_nvm(live, &unheard);
    ev_loop_destroy(live->loop);
    free(live);
}

static void start_watchers(struct live *live)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        ev_signal_init(&live->signals[i], on_signal, stop_signals[i]);
        live->signals[i].data = live;
        ev_signal_start(live->loop, &live->signals[i]);
    }
    ev_init(&live->timer, on_timer);
    live->timer.data = live;
    ev_prepare_init(&live->before_sleep, on_before_sleep);
    live->before_sleep.data = live;
    ev_prepare_start(live->loop, &live->before_sleep);
}

static void stop_watchers(struct live *live)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        ev_signal_stop(live->loop, &live->signals[i]);
        /* timeout(1), for one, signals twice, and the second must not cut the files short. */
        signal(stop_signals[i], live->signalled ? SIG_IGN : SIG_DFL);
    }
    ev_timer_stop(live->loop, &live->timer);
    ev_prepare_stop(live->loop, &live->before_sleep);
}

bool live_run(struct live *live, const struct live_peer *peer, struct problem *problem)
{
    if (!recorder_open(&live->recorder, &live->request, &live->node, problem)) {
        return false;
    }
    if (peer != NULL) {
        live->peer = *peer;
    }
    start_watchers(live);
    live->start_clock_us = clock_now_us();
    if (live->bus != NULL) {
        fprintf(stderr, "ready on %s\n", bus_name(live->bus));
    }
    advance(live, 0);
    ev_run(live->loop, 0);
    stop_watchers(live);
    bool closed = close_bus_and_nvm(live, problem);

    return recorder_close(&live->recorder, live->signalled, problem) && closed;
}

struct ev_loop *live_loop(struct live *live)
{
    return live->loop;
}

struct node *live_node(struct live *live)
{
    return &live->node;
}

FILE *live_timeline_stream(struct live *live)
{
    return async_writer_stream(live->recorder.timeline_writer);
}
