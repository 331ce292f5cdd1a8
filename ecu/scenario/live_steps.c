#include "scenario/live_steps.h"

#include <math.h>

#include "base/units.h"
#include "scenario/steps.h"
#include "setup/bus_load.h"

#define TOTAL_MAX_US (3600 * US_PER_S)
#define FRAMES_MAX 2e6 /* the answer holds them all */

struct loader {
    struct step_reader reader;
    GPtrArray *steps;
    bool stepped;
    int64_t total_us;
    double node_frames_per_s;
    double frames;
};

static int64_t time_taken_us(const struct step *step)
{
    bool awaits_frames = step->kind == STEP_REQUEST && step->query->reply.count == 0;

    for (size_t i = 0; i < step->expectations->len; i++) {
        const struct expectation *each = expectation_at(step, i);

        awaits_frames |= each->path != NULL && each->subject != SUBJECT_SIGNAL;
    }
    return step->duration_us == 0 && awaits_frames ? TESTER_PATIENCE_US : step->duration_us;
}

static bool read_line(void *context, struct lexer *lexer)
{
    struct loader *loader = context;

    if (lexer_is_at(lexer, "profile")) {
        return fail(lexer->problem, "the node is running already; start it with --profile");
    }
    struct step *step = step_read(&loader->reader, lexer);

    if (step == NULL) {
        return false;
    }
    g_ptr_array_add(loader->steps, step);
    loader->total_us += time_taken_us(step);
    if (loader->total_us > 0 && !loader->stepped) {
        return fail(lexer->problem, "this step takes time, and this node's clock runs by itself; "
                                    "start it as \"fanecu run BUS --stepped --http PORT\"");
    }
    if (loader->total_us > TOTAL_MAX_US) {
        return fail(lexer->problem,
                    "one request may move the clock by an hour at most; send several");
    }
    double frames_per_s = loader->node_frames_per_s + being_sent_frames_per_s(&loader->reader.sent);

    loader->frames += frames_per_s * in_seconds(time_taken_us(step));
    return loader->frames <= FRAMES_MAX ||
           fail(lexer->problem,
                "one request may bring %.0f frames at most, which is %.0f s of "
                "this bus; send several",
                FRAMES_MAX, floor(FRAMES_MAX / frames_per_s));
}

GPtrArray *live_steps_read(const struct bench *bench, const char *text, long *line,
                           struct problem *problem)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(step_free);
    struct loader loader = {.steps = steps, .stepped = bench->port->request.stepped};

    if (loader.stepped) {
        loader.node_frames_per_s = bus_load_of(&bench->setup->node.table, 1).frames_per_s;
    }
    step_reader_follow(&loader.reader, bench);

    bool read = lexer_read_lines(text, read_line, &loader, line, problem);

    step_reader_clear(&loader.reader);
    return read ? g_steal_pointer(&steps) : NULL;
}
