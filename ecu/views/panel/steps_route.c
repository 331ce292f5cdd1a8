#include "views/panel/steps_route.h"

#include <inttypes.h>
#include <microhttpd.h>

#include "formats/hex.h"
#include "scenario/live_steps.h"
#include "scenario/results.h"
#include "views/panel/documents.h"

/* As text, since an hour's frames as JSON values would take twenty times the memory. */
static void add_frame(void *context, int64_t time_us, const struct frame *frame, bool sent)
{
    GString *text = context;
    char data[2 * FRAME_FD_BYTES + 1];
    char item[sizeof data + 100];

    if (sent) {
        *put_hex_bytes(data, frame->data, frame->type == FRAME_DATA ? frame->length : 0) = '\0';
        snprintf(item, sizeof item,
                 "%s{\"time\": %" PRId64 ".%06" PRId64 ", \"id\": %" PRIu32
                 ", \"extended\": %s, \"data\": \"%s\"}",
                 text->str[text->len - 1] == '[' ? "" : ", ", time_us / US_PER_S,
                 time_us % US_PER_S, frame->id, frame->extended ? "true" : "false", data);
        g_string_append(text, item);
    }
}

static struct http_reply play(struct bench *bench, const GPtrArray *steps)
{
    GString *text = g_string_new("{\"frames\": [");
    struct outcome outcome;

    bench_add_observer(bench, (struct bench_observer){text, .frame = add_frame});
    play_steps(bench, steps, &outcome);
    bench_remove_observer(bench, text);
    port_flush(bench->port);

    json_t *rest =
        json_pack("{so so}", "state", view_state(bench), "failure", failure_json(&outcome));
    char *members = json_dumps(rest, JSON_EMBED | JSON_REAL_PRECISION(16));

    g_string_append_printf(text, "], %s}\n", members);
    free(members);
    json_decref(rest);
    outcome_clear(&outcome);
    return (struct http_reply){.status = MHD_HTTP_OK, .text = text};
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
