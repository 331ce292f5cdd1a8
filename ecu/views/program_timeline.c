#include "views/program_timeline.h"

#include "base/escape.h"
#include "base/units.h"
#include "scenario/failure_trace.h"

json_t *seen_outputs_json(const struct bench *bench, int64_t time_us, const struct snapshot *seen)
{
    json_t *outputs = json_object();

    for (size_t output = 0; output < output_count; output++) {
        bool is_known = bench->monitor.heard_us[output] >= 0 && seen->outputs[output] != NO_OUTPUT;

        if (bench->monitor.output_rows[output].signal != NULL) {
            json_object_set_new(outputs, output_infos[output].name,
                                is_known ? json_integer(seen->outputs[output]) : json_null());
        }
    }
    return json_pack("{sf so}", "time", in_seconds(time_us), "outputs", outputs);
}

static void print_change(void *context, int64_t time_us, const struct snapshot *before,
                         const struct snapshot *after)
{
    const struct program_timeline *timeline = context;
    struct event change;

    if (timeline->bench->node != NULL || !change_event(time_us, before, after, &change)) {
        return;
    }
    if (timeline->json) {
        print_json_line(timeline->stream, seen_outputs_json(timeline->bench, time_us, after));
        return;
    }
    g_autofree char *text = describe_event(&timeline->bench->setup->node.profile, &change);

    printf_for_terminal(timeline->stream, "%9.3f s  %s\n", in_seconds(time_us), text);
}

static void print_line(void *context, int64_t time_us, const char *program, const char *text)
{
    const struct program_timeline *timeline = context;

    if (timeline->json) {
        print_json_line(timeline->stream, json_pack("{sf ss so}", "time", in_seconds(time_us),
                                                    "program", program, "text", json_text(text)));
    } else {
        printf_for_terminal(timeline->stream, "%9.3f s  %s: %s\n", in_seconds(time_us), program,
                            text);
    }
}

void program_timeline_attach(struct program_timeline *timeline, struct bench *bench, FILE *stream,
                             bool json)
{
    *timeline = (struct program_timeline){bench, stream, json};
    bench_add_observer(
        bench, (struct bench_observer){timeline, .changed = print_change, .printed = print_line});
}
