#include "views/narrator.h"

#include "base/escape.h"
#include "base/units.h"

#define GAUGES_EVERY_US (60 * US_PER_S)

static void introduce(const struct vehicle *vehicle, FILE *stream)
{
    print_for_terminal(stream, vehicle->name);
    fputs(": ", stream);
    print_for_terminal(stream, vehicle->title);
    fputs("\nA simulated car and the fan ECU talk in CAN frames. Times are the car's.\n", stream);
}

static void tell_phase(const struct narrator *narrator, FILE *stream, double time_s)
{
    struct phase_words words = drive_words(narrator->bench->script);

    if (narrator->json) {
        print_json_line(stream, json_pack("{s:f, s:s, s:s, s:s}", "time", time_s, "phase",
                                          words.name, "title", words.title, "story", words.story));
        return;
    }
    if (narrator->told_phase == NULL) {
        introduce(&narrator->bench->setup->vehicle, stream);
    }
    fprintf(stream, "\n== %s: %s\n", words.title, words.story);
}

/* Set in from the timeline's column, so that the fan's changes stand out. */
static void tell_gauges(const struct car *car, FILE *stream, double time_s)
{
    fprintf(stream, "%9.3f s      car: %5.1f degC %4.0f km/h", time_s, car->coolant_degc,
            car->speed_kmh);
    if (car->controls[CAR_AC] != 0) {
        fprintf(stream, " %5.0f kPa", car->pressure_kpa);
    }
    fputc('\n', stream);
}

static void narrate(void *context, int64_t time_us)
{
    struct narrator *narrator = context;
    FILE *stream = narrator->stream;
    const char *phase = drive_words(narrator->bench->script).name;
    double time_s = in_seconds(time_us);

    if (phase != narrator->told_phase) {
        tell_phase(narrator, stream, time_s);
        narrator->told_phase = phase;
        narrator->gauges_due_us = time_us + GAUGES_EVERY_US / 2;
    }
    if (!narrator->json && time_us >= narrator->gauges_due_us) {
        tell_gauges(&narrator->bench->car, stream, time_s);
        narrator->gauges_due_us += GAUGES_EVERY_US;
    }
}

static void on_change(void *context, int64_t time_us, const struct status *status)
{
    (void)status;
    narrate(context, time_us);
}

void narrator_attach(struct narrator *narrator, struct bench *bench, FILE *stream, bool json)
{
    *narrator = (struct narrator){.bench = bench, .stream = stream, .json = json};
    if (bench->node != NULL) {
        node_add_observer(bench->node, (struct node_observer){narrator, .changed = on_change});
    }
    bench_add_observer(bench, (struct bench_observer){narrator, .car_moved = narrate});
}
