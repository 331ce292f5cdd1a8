#include "scenario/rig.h"

#include "base/units.h"
#include "bench/programs.h"

enum {
    LINES_BEFORE_PROBLEM = 20,
};

struct rig {
    struct lineup lineup;
    struct port port; /* open if the lineup has a bus */
    struct bench bench;
    struct node node;
    void *node_storage;
    struct node_observer observer;
    struct transcript printed;
    FILE *codes_stream;
    struct cleared_codes cleared_codes;
};

/* A TCP bus that we have just opened is empty at first. */
static void await_peer(struct port *port)
{
    port_start_clock(port);
    while (port_arrival_us(port) == NEVER_US && port->present_us < START_UP_US) {
        port_sleep(port, START_UP_US);
    }
}

struct rig *rig_open(const struct lineup *lineup, struct problem *problem)
{
    if (!programs_check(lineup, problem)) {
        return NULL;
    }
    struct rig *rig = g_new0(struct rig, 1);

    rig->lineup = *lineup;
    if (lineup->bus != NULL) {
        if (!port_open(&rig->port, &(struct port_request){.bus = lineup->bus, .speed = 1},
                       problem)) {
            g_free(rig);
            return NULL;
        }
        tell_user("playing on %s", bus_name(rig->port.bus));
        if (lineup->ecu != ECU_ON_BUS) {
            await_peer(&rig->port);
        }
    }
    return rig;
}

bool rig_close(struct rig *rig, struct problem *problem)
{
    bool sound = rig->lineup.bus == NULL || port_close(&rig->port, problem);

    cleared_codes_free(&rig->cleared_codes);
    g_free(rig);
    return sound;
}

void rig_show_codes_on(struct rig *rig, FILE *stream)
{
    rig->codes_stream = stream;
}

struct cleared_codes rig_take_cleared_codes(struct rig *rig)
{
    struct cleared_codes codes = rig->cleared_codes;

    rig->cleared_codes = (struct cleared_codes){0};
    return codes;
}

static bool prepare_dut(struct rig *rig, const struct setup *setup, const GPtrArray *steps,
                        struct problem *problem)
{
    struct bench bench;

    cleared_codes_free(&rig->cleared_codes);
    port_start_clock(&rig->port);
    bench_start(&bench, setup, NULL, &rig->port);
    bus_monitor_watch_steps(&bench.monitor, steps);

    bool prepared = dut_reset(&bench, rig->codes_stream, &rig->cleared_codes, problem);

    bench_free(&bench);
    return prepared;
}

static bool prepare_bus(struct rig *rig, const struct setup *setup, const GPtrArray *steps,
                        struct problem *problem)
{
    if (rig->lineup.ecu == ECU_ON_BUS && !prepare_dut(rig, setup, steps, problem)) {
        return false;
    }
    if (rig->lineup.ecu == ECU_OUR_NODE &&
        !bindings_check_sent_ids(&setup->bindings, &setup->node, problem)) {
        return false;
    }
    port_start_clock(&rig->port);
    return true;
}

static void start_bench(struct rig *rig, const struct setup *setup,
                        const struct node_observer *observer)
{
    struct port *port = rig->lineup.bus != NULL ? &rig->port : NULL;

    rig->observer = observer != NULL ? *observer : (struct node_observer){0};
    if (lineup_has_dut(&rig->lineup)) {
        bench_start(&rig->bench, setup, NULL, port);
        bus_monitor_observe_dut(&rig->bench.monitor, observer != NULL ? &rig->observer : NULL);
        return;
    }
    rig->node_storage = g_malloc(node_storage_bytes(&setup->node));
    node_start(&rig->node, &setup->node, rig->node_storage,
               &(struct node_launch){.faults = setup->faults});
    bench_start(&rig->bench, setup, &rig->node, port);
    node_add_observer(&rig->node, rig->observer);
}

static void free_bench(struct rig *rig)
{
    bench_free(&rig->bench);
    g_clear_pointer(&rig->node_storage, g_free);
    transcript_clear(&rig->printed);
}

struct bench *rig_begin(struct rig *rig, const struct setup *setup, const GPtrArray *steps,
                        const struct node_observer *observer, struct problem *problem)
{
    struct bench *bench = &rig->bench;

    if (rig->lineup.bus != NULL && !prepare_bus(rig, setup, steps, problem)) {
        return NULL;
    }
    start_bench(rig, setup, observer);
    bus_monitor_watch_steps(&bench->monitor, steps);
    bench_add_observer(bench, (struct bench_observer){&rig->printed, .printed = transcript_add});
    if (!bench_seat(bench, &rig->lineup, problem)) {
        free_bench(rig);
        return NULL;
    }
    return bench;
}

/* A program that cannot start has mostly said why. */
static void tell_last_lines(const struct transcript *printed)
{
    for (const GList *each = transcript_tail(printed, LINES_BEFORE_PROBLEM); each != NULL;
         each = each->next) {
        const struct printed_line *line = each->data;

        tell_user("%.3f s  %s: %s", in_seconds(line->time_us), line->program, line->text);
    }
}

bool rig_end(struct rig *rig, struct transcript *printed, struct problem *problem)
{
    bool worked = bench_unseat(&rig->bench, problem);

    if (!worked) {
        tell_last_lines(&rig->printed);
    } else if (printed != NULL) {
        *printed = rig->printed;
        rig->printed = (struct transcript){0};
    }
    free_bench(rig);
    return worked;
}
