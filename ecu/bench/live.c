#include "bench/live.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* After a pipe's last line: long enough for the frame that shows its effect. */
#define LINGER_US (10 * US_PER_MS)

static bool is_on_pipe(const struct live *live)
{
    return live->request.port.bus != NULL && bus_is_pipe(live->request.port.bus);
}

/* With no bus, nobody is kept waiting for a frame. */
static enum async_writer_when_full when_full(const struct live *live)
{
    return live->port.bus != NULL ? ASYNC_WRITER_DROPS_LINES : ASYNC_WRITER_WAITS;
}

static void on_car_moved(void *context, int64_t time_us)
{
    struct live *live = context;

    if (live->bench.script != NULL && live->bench.script->phase == DRIVE_OVER) {
        live->end_us = time_us;
    }
}

struct live *live_open(const struct live_request *request, struct problem *problem)
{
    struct live *live = g_new0(struct live, 1);
    struct setup *setup = &live->setup;
    struct node_launch launch = request->launch;
    struct problem unheard;

    live->request = *request;
    *setup = *request->port.node;
    setup->faults = launch.faults;
    live->end_us = NEVER_US;
    if (request->without_node) {
        live->request.port.node = NULL;
    }
    if (!port_open(&live->port, &live->request.port, problem)) {
        g_free(live);
        return NULL;
    }
    fault_memory_init(&live->launch_memory);
    if (launch.memory != NULL) {
        live->launch_memory = *launch.memory;
    }
    if (request->nvm_path != NULL &&
        (live->nvm = nvm_open(request->nvm_path, &setup->node.profile, &live->launch_memory,
                              problem)) == NULL) {
        port_close(&live->port, &unheard);
        g_free(live);
        return NULL;
    }
    signal(SIGPIPE, SIG_IGN);
    live->timeline =
        async_writer_open(is_on_pipe(live) ? STDERR_FILENO : STDOUT_FILENO, when_full(live));
    if (!request->without_node) {
        live->node_storage = g_malloc(node_storage_bytes(&setup->node));
        launch.memory = &live->launch_memory;
        node_start(&live->node, &setup->node, live->node_storage, &launch);
    }
    bench_start(&live->bench, setup, request->without_node ? NULL : &live->node, &live->port);
    bench_add_observer(&live->bench, (struct bench_observer){live, .car_moved = on_car_moved});
    return live;
}

/* The files come after the frames have gone out. Returns whether the run goes on. */
static bool work(struct live *live, int64_t until_us)
{
    int64_t linger_us = live->request.port.stepped ? 0 : LINGER_US;

    live->end_us = earlier_us(live->end_us, live->port.closed_us + linger_us);
    while (bench_turn(&live->bench,
                      earlier_us(earlier_us(live->port.present_us, until_us), live->end_us))) {
    }
    if (live->nvm != NULL) {
        nvm_save(live->nvm, &live->node.control.memory);
    }
    recorder_flush(&live->recorder);
    return async_writer_flush(live->timeline) != EPIPE && !live->port.signalled &&
           live->bench.now_us < live->end_us && !bench_is_halted(&live->bench);
}

bool live_begin(struct live *live, struct problem *problem)
{
    const char *path = live->request.record_path;
    /* A stepped clock stands still while the disk catches up. */
    enum async_writer_when_full full =
        live->request.port.stepped ? ASYNC_WRITER_WAITS : when_full(live);

    if (path != NULL && !recorder_open(&live->recorder, path, full, problem)) {
        return false;
    }
    port_watch_signals(&live->port);
    port_start_clock(&live->port);
    if (path != NULL) {
        recorder_attach(&live->recorder, &live->bench, &live->launch_memory);
    }
    if (live->port.bus != NULL && bus_was_joined(live->port.bus)) {
        fprintf(stderr, "joined %s, which was open already\n", bus_name(live->port.bus));
    }
    if (live->port.bus != NULL) {
        fprintf(stderr, "ready on %s\n", bus_name(live->port.bus));
    }
    return true;
}

bool live_run_until(struct live *live, int64_t until_us)
{
    /* The port's time moves only as the loop runs, so a caller that is late runs it too. */
    while (work(live, until_us)) {
        if (live->bench.now_us >= until_us) {
            return true;
        }
        port_sleep(&live->port,
                   earlier_us(earlier_us(bench_deadline_us(&live->bench), until_us), live->end_us));
    }
    return false;
}

static bool close_timeline(struct live *live, struct problem *problem)
{
    int error = async_writer_close(live->timeline, live->port.signalled);

    /* On a pipe it is standard error that is stuck. */
    if (error == ENOBUFS && !is_on_pipe(live)) {
        tell_user("the timeline is incomplete: standard output was not being read");
    }
    return error == 0 || error == ENOBUFS || error == EPIPE ||
           fail_outside(problem, "cannot write the timeline: %s", strerror(error));
}

bool live_close(struct live *live, struct problem *problem)
{
    bool sound = port_close(&live->port, problem);

    sound &= nvm_close(live->nvm, problem);
    sound &= recorder_close(&live->recorder, live->port.signalled, problem);
    sound &= close_timeline(live, problem);
    bench_free(&live->bench);
    g_free(live->node_storage);
    g_free(live);
    return sound;
}
