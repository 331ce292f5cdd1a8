#include "views/panel/steps_route.h"

#include <microhttpd.h>

#include "base/units.h"
#include "formats/log/hex.h"
#include "scenario/live_steps.h"
#include "scenario/results.h"
#include "views/panel/documents.h"

static void add_frame(void *frames, int64_t time_us, const struct frame *frame, bool sent)
{
    char data[2 * FRAME_FD_BYTES];

    if (!sent) {
        return;
    }
    const char *end =
        put_hex_bytes(data, frame->data, frame->type == FRAME_DATA ? frame->length : 0);

    json_array_append_new(frames, json_pack("{sf si sb ss%}", "time", in_seconds(time_us), "id",
                                            (int)frame->id, "extended", frame->extended, "data",
                                            data, (size_t)(end - data)));
}

static struct http_reply play(struct bench *bench, const GPtrArray *steps)
{
    json_t *frames = json_array();
    struct outcome outcome;

    bench_add_observer(bench, (struct bench_observer){frames, .frame = add_frame});
    play_steps(bench, steps, &outcome);
    bench_remove_observer(bench, frames);
    port_flush(bench->port);

    json_t *answer = json_pack("{so so so}", "state", view_state(bench), "frames", frames,
                               "failure", failure_json(&outcome));

    outcome_clear(&outcome);
    return (struct http_reply){.status = MHD_HTTP_OK, .json = answer};
}

struct http_reply post_steps(struct bench *bench, json_t *body)
{
    struct problem problem = {0};
    const char *text = NULL;
    long line = 0;

    if (json_unpack(body, "{s:s !}", "steps", &text) != 0) {
        return http_error(MHD_HTTP_BAD_REQUEST,
                          "send the text \"steps\", with one step a line, and nothing else, as in "
                          "{\"steps\": \"set CoolantTemp = 110\\nexpect FanLevel = high\"}");
    }
    bench_catch_up(bench);

    g_autoptr(GPtrArray) steps = live_steps_read(bench, text, &line, &problem);

    if (steps != NULL) {
        return play(bench, steps);
    }
    g_autofree char *message = g_strdup_printf("line %ld: %s", line, problem.text);
    struct http_reply refusal = http_error(MHD_HTTP_BAD_REQUEST, message);

    json_object_set_new(refusal.json, "line", json_integer(line));
    return refusal;
}
