#include "views/panel/server.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"

enum {
    CONNECTIONS_MAX = 64,
    /* It bounds the headers, which carry the cookies of every other program on localhost. */
    CONNECTION_BYTES_MAX = 32 * 1024,
    IDLE_CONNECTION_S = 10,
    UNREAD_BYTES_MAX = 128 << 20, /* of all answers, beyond which no more steps are played */
};

static const struct {
    const char *name;
    const char *value;
} common_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"},
};

struct http_server {
    struct ev_loop *loop;
    struct MHD_Daemon *daemon;
    int listener;
    struct ev_io sockets[CONNECTIONS_MAX + 1];
    size_t socket_count;
    struct ev_timer timeout;
    struct own_names names;
    struct http_handler handler;
    size_t unread_bytes;
};

struct upload {
    size_t bytes;
    bool too_large;
    size_t answer_bytes;
    char body[HTTP_BODY_BYTES_MAX];
};

struct http_reply http_error(unsigned status, const char *message)
{
    return (struct http_reply){.status = status,
                               .json = json_pack("{s:o}", "error", json_text(message))};
}

static struct MHD_Response *response_for(const struct http_reply *reply)
{
    if (reply->text != NULL) {
        size_t bytes = reply->text->len;

        return MHD_create_response_from_buffer_with_free_callback(
            bytes, g_string_free(reply->text, FALSE), g_free);
    }
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);

    if (stream == NULL) {
        json_decref(reply->json);
        return NULL;
    }
    print_json_line(stream, reply->json);
    fclose(stream);
    return MHD_create_response_from_buffer(bytes, text, MHD_RESPMEM_MUST_FREE);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct http_reply reply)
{
    const char *type = reply.text_type != NULL ? reply.text_type : "application/json";
    struct MHD_Response *response = response_for(&reply);

    if (response == NULL) {
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; i < G_N_ELEMENTS(common_headers); i++) {
        MHD_add_response_header(response, common_headers[i].name, common_headers[i].value);
    }
    if (reply.allowed_methods != NULL) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, reply.allowed_methods);
    }
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);

    MHD_destroy_response(response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static struct http_reply too_large(void)
{
    g_autofree char *message = g_strdup_printf("the body is over %d bytes", HTTP_BODY_BYTES_MAX);

    return http_error(MHD_HTTP_CONTENT_TOO_LARGE, message);
}

/* Its status is 0 if the headers give no cause. */
static struct http_reply check_headers(const struct http_server *server,
                                       struct MHD_Connection *connection, const char *method)
{
    const char *host = header(connection, MHD_HTTP_HEADER_HOST);
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);

    if (!host_is_own(&server->names, host)) {
        return http_error(MHD_HTTP_FORBIDDEN,
                          "the Host header does not name this server; use the address that "
                          "fanecu printed, or give the name in --http HOST:PORT");
    }
    if (!origin_is_own(header(connection, MHD_HTTP_HEADER_ORIGIN), host)) {
        return http_error(MHD_HTTP_FORBIDDEN, "the Origin header names another site");
    }
    if (length != NULL && strtoull(length, NULL, 10) > HTTP_BODY_BYTES_MAX) {
        return too_large();
    }
    if (strcmp(method, MHD_HTTP_METHOD_POST) == 0 &&
        !content_type_is_json(header(connection, MHD_HTTP_HEADER_CONTENT_TYPE))) {
        return http_error(MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                          "send the header \"Content-Type: application/json\"");
    }
    return (struct http_reply){0};
}

/* A chunked body shows its size only as it comes, and the library cannot answer in mid-upload. So
 * a little too much is dropped and then refused, and far too much ends the connection. */
static enum MHD_Result take_body_part(struct upload *upload, const char *part, size_t bytes)
{
    upload->too_large = upload->bytes + bytes > sizeof upload->body;
    if (!upload->too_large) {
        memcpy(upload->body + upload->bytes, part, bytes);
    }
    upload->bytes += bytes;
    return upload->bytes > CONNECTION_BYTES_MAX ? MHD_NO : MHD_YES;
}

/* Called once with the headers, once for each part of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *part, size_t *part_bytes, void **request_state)
{
    struct http_server *server = context;
    struct upload *upload = *request_state;

    (void)version;
    if (upload == NULL) {
        struct http_reply reply = check_headers(server, connection, method);

        if (reply.status != 0) {
            return send_reply(connection, reply);
        }
        *request_state = g_malloc0(sizeof *upload);
        return MHD_YES;
    }
    if (*part_bytes > 0) {
        size_t bytes = *part_bytes;

        *part_bytes = 0;
        return take_body_part(upload, part, bytes);
    }
    if (upload->too_large) {
        return send_reply(connection, too_large());
    }
    if (server->unread_bytes > UNREAD_BYTES_MAX && strcmp(method, MHD_HTTP_METHOD_POST) == 0) {
        return send_reply(connection, http_error(MHD_HTTP_SERVICE_UNAVAILABLE,
                                                 "earlier answers are still unread; read them, or "
                                                 "close their connections"));
    }
    struct http_request request = {
        method, path, upload->body, upload->bytes,
        MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "after")};
    struct http_reply reply = server->handler.answer(server->handler.context, &request);

    upload->answer_bytes = reply.text != NULL ? reply.text->len : 0;
    server->unread_bytes += upload->answer_bytes;
    return send_reply(connection, reply);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **request_state,
                           enum MHD_RequestTerminationCode cause)
{
    struct http_server *server = context;
    const struct upload *upload = *request_state;

    (void)connection;
    (void)cause;
    server->unread_bytes -= upload != NULL ? upload->answer_bytes : 0;
    g_free(*request_state);
    *request_state = NULL;
}

static void on_socket(struct ev_loop *loop, struct ev_io *watcher, int events);

static void stop_watching(struct http_server *server)
{
    while (server->socket_count > 0) {
        ev_io_stop(server->loop, &server->sockets[--server->socket_count]);
    }
    ev_timer_stop(server->loop, &server->timeout);
}

/* The library's own epoll mode misses a hang-up that comes with half a request, and keeps such a
 * connection until it times out. So we watch each socket for it. */
static void watch(struct http_server *server)
{
    fd_set reading = {0};
    fd_set writing = {0};
    fd_set failing = {0};
    int last_socket = 0;
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;

    MHD_get_fdset(server->daemon, &reading, &writing, &failing, &last_socket);
    if (MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections ==
        CONNECTIONS_MAX) {
        FD_CLR(server->listener, &reading); /* the next client waits, and is not turned away */
    }
    for (int socket = 0; socket <= last_socket; socket++) {
        int events = (FD_ISSET(socket, &reading) ? EV_READ : 0) |
                     (FD_ISSET(socket, &writing) ? EV_WRITE : 0);

        if (events != 0) {
            struct ev_io *watcher = &server->sockets[server->socket_count++];

            ev_io_init(watcher, on_socket, socket, events);
            ev_set_priority(watcher, EV_MINPRI); /* frames come before pages */
            watcher->data = server;
            ev_io_start(server->loop, watcher);
        }
    }
    if (MHD_get_timeout(server->daemon, &wait_ms) == MHD_YES) {
        ev_timer_set(&server->timeout, (double)wait_ms / 1000, 0);
        ev_timer_start(server->loop, &server->timeout);
    }
}

/* All sockets that are ready get their turn, not only the one that called. */
static void serve(struct http_server *server, const struct ev_io *caller, int caller_events)
{
    fd_set readable = {0};
    fd_set writable = {0};
    fd_set failed = {0};

    for (size_t i = 0; i < server->socket_count; i++) {
        struct ev_io *watcher = &server->sockets[i];
        int events = watcher == caller ? caller_events : ev_clear_pending(server->loop, watcher);

        if ((events & EV_READ) != 0) {
            FD_SET(watcher->fd, &readable);
        }
        if ((events & EV_WRITE) != 0) {
            FD_SET(watcher->fd, &writable);
        }
    }
    stop_watching(server);
    MHD_run_from_select(server->daemon, &readable, &writable, &failed);
    watch(server);
}

static void on_socket(struct ev_loop *loop, struct ev_io *watcher, int events)
{
    (void)loop;
    serve(watcher->data, watcher, events);
}

static void on_timeout(struct ev_loop *loop, struct ev_timer *watcher, int events)
{
    (void)loop;
    serve(watcher->data, NULL, events);
}

static struct own_names names_of(int socket, const char *host)
{
    struct own_names names = {0};
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } address = {.ipv6 = {0}};
    socklen_t size = sizeof address;

    if (getsockname(socket, &address.any, &size) != 0) {
        names.loopback_only = true;
    } else if (address.any.sa_family == AF_INET6) {
        names.loopback_only = IN6_IS_ADDR_LOOPBACK(&address.ipv6.sin6_addr);
    } else {
        names.loopback_only =
            ntohl(address.ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    g_strlcpy(names.given, host, sizeof names.given);
    g_strlcpy(names.machine, g_get_host_name(), sizeof names.machine);
    return names;
}

struct http_server *http_server_start(struct ev_loop *loop, int socket, const char *host,
                                      struct http_handler handler, struct problem *problem)
{
    struct http_server *server = g_malloc0(sizeof *server);

    *server = (struct http_server){
        .loop = loop, .listener = socket, .names = names_of(socket, host), .handler = handler};
    /* clang-format off */
    server->daemon = MHD_start_daemon(MHD_NO_FLAG, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MAX,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_CONNECTION_S,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon == NULL) {
        handler.release(handler.context);
        g_free(server);
        fail_outside(problem, "cannot start the HTTP server; are there too many open files?");
        return NULL;
    }
    ev_timer_init(&server->timeout, on_timeout, 0, 0);
    ev_set_priority(&server->timeout, EV_MINPRI);
    server->timeout.data = server;
    watch(server);
    return server;
}

void http_server_stop(struct http_server *server)
{
    stop_watching(server);
    MHD_stop_daemon(server->daemon);
    server->handler.release(server->handler.context);
    g_free(server);
}
