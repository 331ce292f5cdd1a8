#include "views/panel/panel.h"

#include <glib.h>
#include <microhttpd.h>
#include <string.h>

#include "base/embedded.h"
#include "bus/endpoint.h"
#include "scenario/live_steps.h"
#include "setup/profile/calibration_text.h"
#include "views/diagram/diagram.h"
#include "views/panel/documents.h"
#include "views/panel/history.h"
#include "views/panel/request_body.h"
#include "views/panel/steps_route.h"

struct panel {
    struct bench *bench;
    struct history *history;
    char *diagram;
    uint32_t drawn_revision; /* of the calibrations, which its notes quote */
};

static struct http_reply json_reply(json_t *json)
{
    return (struct http_reply){.status = MHD_HTTP_OK, .json = json};
}

static struct http_reply text_reply(const char *text, const char *type)
{
    return (struct http_reply){
        .status = MHD_HTTP_OK, .text = g_string_new(text), .text_type = type};
}

static struct http_reply get_vehicle(struct panel *panel, const struct http_request *request)
{
    (void)request;
    bench_catch_up(panel->bench);
    return json_reply(view_vehicle(panel->bench));
}

static struct http_reply get_profile(struct panel *panel, const struct http_request *request)
{
    const struct setup *setup = panel->bench->setup;

    (void)request;
    bench_catch_up(panel->bench);

    g_autofree char *text =
        profile_text_with(&setup->vehicle, &setup->node.profile, panel->bench->node->pages.in_use);

    return text_reply(text, "text/plain; charset=utf-8");
}

static struct http_reply get_messages(struct panel *panel, const struct http_request *request)
{
    (void)request;
    return json_reply(view_messages(panel->bench->setup));
}

static void draw_diagram(struct panel *panel)
{
    const struct calibration_pages *pages = &panel->bench->node->pages;
    g_autofree struct setup *tuned = g_memdup2(panel->bench->setup, sizeof *tuned);
    size_t bytes = 0;

    free(panel->diagram);
    tuned->node.profile.calibration = pages->in_use;
    panel->drawn_revision = pages->revision;

    FILE *stream = open_memstream(&panel->diagram, &bytes);

    diagram_print(stream, tuned, DIAGRAM_IN_PAGE);
    fclose(stream);
}

static struct http_reply get_diagram(struct panel *panel, const struct http_request *request)
{
    (void)request;
    if (panel->drawn_revision != panel->bench->node->pages.revision) {
        draw_diagram(panel);
    }
    return text_reply(panel->diagram, "image/svg+xml");
}

static struct http_reply present_state(struct bench *bench)
{
    bench_catch_up(bench);
    return json_reply(view_state(bench));
}

static struct http_reply get_state(struct panel *panel, const struct http_request *request)
{
    (void)request;
    return present_state(panel->bench);
}

static struct http_reply get_history(struct panel *panel, const struct http_request *request)
{
    gint64 after = 0;

    if (request->after != NULL &&
        !g_ascii_string_to_signed(request->after, 10, 0, G_MAXINT64, &after, NULL)) {
        return http_error(MHD_HTTP_BAD_REQUEST,
                          "\"after\" must be the \"last\" of an earlier answer");
    }
    bench_catch_up(panel->bench);
    return json_reply(history_json(panel->history, after));
}

/* It frees the line, which is NULL after a problem. */
static struct http_reply act(struct bench *bench, char *line, struct problem *problem)
{
    long line_number;

    bench_catch_up(bench);

    g_autoptr(GPtrArray) steps =
        line != NULL ? live_steps_read(bench, line, &line_number, problem) : NULL;

    g_free(line);
    if (steps == NULL) {
        return http_error(MHD_HTTP_BAD_REQUEST, problem->text);
    }
    bench_act(bench, steps->pdata[0]);
    return present_state(bench);
}

static struct http_reply post_fault(struct bench *bench, json_t *body)
{
    struct problem problem = {0};

    return act(bench, fault_line_of(&bench->setup->node, body, &problem), &problem);
}

static struct http_reply post_car(struct bench *bench, json_t *body)
{
    struct problem problem = {0};

    if (bench->script == NULL) {
        return http_error(MHD_HTTP_NOT_FOUND, "only \"fanecu demo\" has a simulated car");
    }
    return act(bench, car_line_of(&bench->car, body, &problem), &problem);
}

/* Each has one of the two. */
static const struct route {
    const char *path;
    struct http_reply (*get)(struct panel *panel, const struct http_request *request);
    struct http_reply (*post)(struct bench *bench, json_t *body);
} routes[] = {
    {"/api/vehicle", .get = get_vehicle},   {"/api/diagram", .get = get_diagram},
    {"/api/state", .get = get_state},       {"/api/history", .get = get_history},
    {"/api/faults", .post = post_fault},    {"/api/car", .post = post_car},
    {"/api/steps", .post = post_steps},     {"/api/profile", .get = get_profile},
    {"/api/messages", .get = get_messages},
};

/* The page, or one of its styles and scripts; NULL for any other path. */
static const struct embedded *file_at(const char *path)
{
    const char *name = strcmp(path, "/") == 0 ? "panel.html" : path + (path[0] == '/');

    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->file_name, name) == 0 &&
            (strcmp(file->folder, "panel") == 0 || strcmp(file->folder, "diagram") == 0)) {
            return file;
        }
    }
    return NULL;
}

static struct http_reply get_file(struct panel *panel, const struct http_request *request)
{
    const struct embedded *file = file_at(request->path);
    const char *ending = strrchr(file->file_name, '.');

    (void)panel;
    if (strcmp(ending, ".js") == 0) {
        return text_reply(file->text, "text/javascript; charset=utf-8");
    }
    return text_reply(file->text, strcmp(ending, ".css") == 0 ? "text/css; charset=utf-8"
                                                              : "text/html; charset=utf-8");
}

static struct http_reply call_with_body(struct bench *bench, const struct route *route,
                                        const struct http_request *request)
{
    struct problem problem = {0};
    json_t *body = read_json_object(request->body, request->body_bytes, &problem);

    if (body == NULL) {
        return http_error(MHD_HTTP_BAD_REQUEST, problem.text);
    }
    struct http_reply reply = route->post(bench, body);

    json_decref(body);
    return reply;
}

static struct http_reply follow(struct panel *panel, const struct route *route,
                                const struct http_request *request)
{
    bool writes = route->post != NULL;
    bool reads = strcmp(request->method, MHD_HTTP_METHOD_GET) == 0 ||
                 strcmp(request->method, MHD_HTTP_METHOD_HEAD) == 0;

    if (writes ? strcmp(request->method, MHD_HTTP_METHOD_POST) != 0 : !reads) {
        struct http_reply reply =
            http_error(MHD_HTTP_METHOD_NOT_ALLOWED, writes ? "use POST" : "use GET");

        reply.allowed_methods = writes ? "POST" : "GET, HEAD";
        return reply;
    }
    if (panel->bench->node == NULL && !writes && route->get != get_state &&
        route->get != get_messages) {
        return http_error(MHD_HTTP_NOT_FOUND,
                          "this shows the inside of our own node, and your program has taken its "
                          "place; with --ecu, use /api/state and /api/steps");
    }
    return writes ? call_with_body(panel->bench, route, request) : route->get(panel, request);
}

static struct http_reply answer(void *context, const struct http_request *request)
{
    struct nearest nearest = nearest_to(request->path);
    struct problem problem = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (strcmp(request->path, routes[i].path) == 0) {
            return follow(context, &routes[i], request);
        }
    }
    if (file_at(request->path) != NULL) {
        return follow(context, &(struct route){.get = get_file}, request);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        nearest_offer(&nearest, routes[i].path);
    }
    fail(&problem, "no such path%s", nearest_hint(&nearest));
    return http_error(MHD_HTTP_NOT_FOUND, problem.text);
}

/* The diagram is laid out now, as a large one would hold up the node's frames later. */
static struct panel *panel_new(struct bench *bench)
{
    struct panel *panel = g_new(struct panel, 1);

    *panel = (struct panel){.bench = bench};
    if (bench->node != NULL) {
        panel->history = history_new(bench);
        draw_diagram(panel);
    }
    return panel;
}

static void panel_free(void *context)
{
    struct panel *panel = context;

    g_clear_pointer(&panel->history, history_free);
    free(panel->diagram);
    g_free(panel);
}

struct http_server *panel_open(const char *address, struct bench *bench, struct problem *problem)
{
    struct endpoint endpoint;
    int socket =
        endpoint_parse(address, &endpoint, problem) ? endpoint_listen(&endpoint, problem) : -1;

    if (socket < 0) {
        fail_in(problem, "--http", 0);
        return NULL;
    }
    struct http_server *server =
        http_server_start(bench->port->loop, socket, endpoint.host,
                          (struct http_handler){panel_new(bench), answer, panel_free}, problem);

    if (server != NULL) {
        fprintf(stderr, "panel on http://%s:%u/\n", endpoint.host, endpoint.port);
    }
    return server;
}
