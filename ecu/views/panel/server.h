/* An HTTP server inside a libev loop: no thread, and no wake-up while nobody is connected.
 * Only a request that has passed the guards and the size limit reaches the handler. */
#pragma once

#include <ev.h>
#include <glib.h>
#include <jansson.h>

#include "base/problem.h"
#include "views/panel/guard.h"

enum {
    HTTP_BODY_BYTES_MAX = 4096,
};

struct http_request {
    const char *method;
    const char *path;
    const char *body; /* not terminated */
    size_t body_bytes;
    const char *after; /* the one argument that a path can have; else NULL */
};

/* Either `json` or a `text`. The server releases them. */
struct http_reply {
    unsigned status;
    json_t *json;
    GString *text;
    const char *text_type;       /* NULL for JSON */
    const char *allowed_methods; /* with status 405 */
};

/* {"error": message} */
struct http_reply http_error(unsigned status, const char *message);

struct http_handler {
    void *context;
    struct http_reply (*answer)(void *context, const struct http_request *request);
    void (*release)(void *context);
};

struct http_server;

/* Takes over the listening socket and the handler, even if it fails and returns NULL. `host` is the
 * name that the user asked to listen on. */
struct http_server *http_server_start(struct ev_loop *loop, int socket, const char *host,
                                      struct http_handler handler, struct problem *problem);
void http_server_stop(struct http_server *server);
