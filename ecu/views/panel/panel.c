#include "views/panel/panel.h"

#include <glib.h>
#include <microhttpd.h>
#include <string.h>

#include "base/embedded.h"
#include "bus/endpoint.h"
#include "views/panel/changes.h"
#include "views/panel/documents.h"
#include "views/panel/steps_route.h"

static struct http_reply json_reply(json_t *json)
{
    return (struct http_reply){.status = MHD_HTTP_OK, .json = json};
}

static struct http_reply get_vehicle(struct bench *bench, json_t *body)
{
    (void)body;
    return json_reply(view_vehicle(bench->setup, bench->script != NULL));
}

static struct http_reply get_state(struct bench *bench, json_t *body)
{
    (void)body;
    bench_catch_up(bench);
    return json_reply(view_state(bench));
}

/* The step is NULL after a problem. */
static struct http_reply act(struct bench *bench, struct step *step, const struct problem *problem)
{
    if (step == NULL) {
        return http_error(MHD_HTTP_BAD_REQUEST, problem->text);
    }
    bench_catch_up(bench);
    bench_act(bench, step);
    step_free(step);
    return get_state(bench, NULL);
}

static struct http_reply post_fault(struct bench *bench, json_t *body)
{
    struct problem problem = {0};

    return act(bench, read_fault_change(&bench->setup->node.profile, body, &problem), &problem);
}

static struct http_reply post_car(struct bench *bench, json_t *body)
{
    struct problem problem = {0};

    if (bench->script == NULL) {
        return http_error(MHD_HTTP_NOT_FOUND, "only \"fanecu demo\" has a simulated car");
    }
    return act(bench, read_car_change(body, &problem), &problem);
}

#define HTML "text/html; charset=utf-8"
#define CSS "text/css; charset=utf-8"
#define JAVASCRIPT "text/javascript; charset=utf-8"

static const struct route {
    const char *path;
    const char *file;
    const char *file_type;
    struct http_reply (*call)(struct bench *bench, json_t *body);
    bool writes;
} routes[] = {
    {"/", .file = "panel.html", .file_type = HTML},
    {"/panel.css", .file = "panel.css", .file_type = CSS},
    {"/panel.js", .file = "panel.js", .file_type = JAVASCRIPT},
    {"/controls.js", .file = "controls.js", .file_type = JAVASCRIPT},
    {"/dom.js", .file = "dom.js", .file_type = JAVASCRIPT},
    {"/plot.js", .file = "plot.js", .file_type = JAVASCRIPT},
    {"/readouts.js", .file = "readouts.js", .file_type = JAVASCRIPT},
    {"/api/vehicle", .call = get_vehicle},
    {"/api/state", .call = get_state},
    {"/api/faults", .call = post_fault, .writes = true},
    {"/api/car", .call = post_car, .writes = true},
    {"/api/steps", .call = post_steps, .writes = true},
};

static struct http_reply call_with_body(struct bench *bench, const struct route *route,
                                        const struct http_request *request)
{
    struct problem problem = {0};
    json_t *body = read_json_object(request->body, request->body_bytes, &problem);

    if (body == NULL) {
        return http_error(MHD_HTTP_BAD_REQUEST, problem.text);
    }
    struct http_reply reply = route->call(bench, body);

    json_decref(body);
    return reply;
}

static struct http_reply follow(struct bench *bench, const struct route *route,
                                const struct http_request *request)
{
    bool reads = strcmp(request->method, MHD_HTTP_METHOD_GET) == 0 ||
                 strcmp(request->method, MHD_HTTP_METHOD_HEAD) == 0;

    if (route->writes ? strcmp(request->method, MHD_HTTP_METHOD_POST) != 0 : !reads) {
        struct http_reply reply =
            http_error(MHD_HTTP_METHOD_NOT_ALLOWED, route->writes ? "use POST" : "use GET");

        reply.allowed_methods = route->writes ? "POST" : "GET, HEAD";
        return reply;
    }
    if (route->file != NULL) {
        return (struct http_reply){.status = MHD_HTTP_OK,
                                   .text = g_string_new(embedded_find("panel", route->file)->text),
                                   .text_type = route->file_type};
    }
    return route->writes ? call_with_body(bench, route, request) : route->call(bench, NULL);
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
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (routes[i].call != NULL) {
            nearest_offer(&nearest, routes[i].path);
        }
    }
    fail(&problem, "no such path%s", nearest_hint(&nearest));
    return http_error(MHD_HTTP_NOT_FOUND, problem.text);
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
    struct http_server *server = http_server_start(bench->port->loop, socket, endpoint.host,
                                                   (struct http_handler){bench, answer}, problem);

    if (server != NULL) {
        fprintf(stderr, "panel on http://%s:%u/\n", endpoint.host, endpoint.port);
    }
    return server;
}
