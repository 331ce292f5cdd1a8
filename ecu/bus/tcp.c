/* A bus on a TCP port. Each connection is an slcan adapter on it, and hears all the others. */
#include <errno.h>
#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bus/endpoint.h"
#include "bus/line_splitter.h"
#include "bus/link.h"
#include "bus/slcan.h"

#define ACCEPT_PAUSE_S 0.5

enum {
    UNSENT_BYTES_MAX = 2 * LINK_READ_BYTES,
};

struct client {
    ev_io reader; /* first, so that a reader is its client */
    ev_io writer;
    bool is_server; /* of a bus that we joined: it gets no answers, and the bus ends with it */
    enum slcan_mode mode;
    struct line_splitter splitter;
    GString *unsent;
    bool refusal_told;
    bool slowness_told;
};

struct tcp {
    int listening_fd;
    ev_io acceptor;
    ev_timer accept_pause;
    GList *clients;
};

static void switch_on(int fd, int level, int option)
{
    const int on = 1;

    setsockopt(fd, level, option, &on, sizeof on);
}

/* A client that has gone is left for its reader to find, after the last frames that it sent. */
static void flush_client(struct link *link, struct client *client)
{
    ssize_t sent = write(client->writer.fd, client->unsent->str, client->unsent->len);

    if (sent >= 0 || errno != EAGAIN) {
        g_string_erase(client->unsent, 0, sent); /* -1 erases all */
    }
    if (client->unsent->len > 0) {
        ev_io_start(link->loop, &client->writer);
    } else {
        ev_io_stop(link->loop, &client->writer);
    }
}

static void on_writable(struct ev_loop *loop, ev_io *writer, int events)
{
    (void)loop;
    (void)events;
    flush_client(writer->data, (struct client *)((char *)writer - offsetof(struct client, writer)));
}

static void flush_all(struct link *link)
{
    const struct tcp *tcp = link->own;

    for (const GList *each = tcp->clients; each != NULL; each = each->next) {
        struct client *client = each->data;

        if (client->unsent->len > 0 && !ev_is_active(&client->writer)) {
            flush_client(link, client);
        }
    }
}

/* A client that lags loses whole lines, as an adapter with a full buffer does. */
static void queue_line(struct link *link, struct client *client, const char *line, size_t length)
{
    if (client->unsent->len + length <= UNSENT_BYTES_MAX) {
        g_string_append_len(client->unsent, line, (gssize)length);
    } else if (!client->slowness_told) {
        client->slowness_told = true;
        tell_user("%s: a client is not reading, and misses frames until it does", link->name);
    }
}

static void broadcast(struct link *link, const struct client *source, const struct frame *frame)
{
    const struct tcp *tcp = link->own;
    char line[SLCAN_LINE_BYTES];
    size_t length = slcan_format(line, frame);

    for (const GList *each = tcp->clients; each != NULL; each = each->next) {
        struct client *client = each->data;

        if (client != source && client->mode != SLCAN_CLOSED) {
            queue_line(link, client, line, length);
        }
    }
}

static void take_line(struct link *link, struct client *client)
{
    const char *line = client->splitter.garbled ? "?" : g_strstrip(client->splitter.text);
    struct slcan_result result = slcan_obey(&client->mode, line);

    if (result.has_frame) {
        broadcast(link, client, &result.frame);
        rx_queue_add(&link->rx_queue, &result.frame, RX_QUEUE_NO_STAMP, client->reader.fd);
    }
    if (client->is_server) {
        return;
    }
    queue_line(link, client, result.answer, strlen(result.answer));
    if (result.refused && !client->refusal_told) {
        client->refusal_told = true;
        tell_user("%s: refused \"%.40s\" from a client; this bus speaks slcan, such as t6E020640",
                  link->name, client->splitter.text);
    }
}

static void remove_client(struct link *link, struct client *client)
{
    struct tcp *tcp = link->own;

    tcp->clients = g_list_remove(tcp->clients, client);
    ev_io_stop(link->loop, &client->reader);
    ev_io_stop(link->loop, &client->writer);
    close(client->reader.fd);
    g_string_free(client->unsent, true);
    g_free(client);
}

/* Returns false if nothing was there. The client may then be gone. */
static bool read_client(struct link *link, struct client *client)
{
    char bytes[LINK_READ_BYTES];
    ssize_t count = read(client->reader.fd, bytes, sizeof bytes);

    if (count <= 0) {
        if (count == 0 || errno != EAGAIN) {
            link->ended = link->ended || client->is_server;
            remove_client(link, client);
        }
        return false;
    }
    for (const char *at = bytes; line_splitter_take(&client->splitter, &at, bytes + count);) {
        take_line(link, client);
    }
    flush_all(link);
    return true;
}

static void on_readable(struct ev_loop *loop, ev_io *reader, int events)
{
    struct link *link = reader->data;
    int fd = reader->fd;

    (void)loop;
    (void)events;
    read_client(link, (struct client *)reader);
    link->deliver(link);
    /* A client without TCP_NODELAY holds its next frame until this one is acknowledged. The
     * kernel forgets the option, and a closed socket merely refuses it. */
    switch_on(fd, IPPROTO_TCP, TCP_QUICKACK);
}

static struct client *add_client(struct link *link, int fd)
{
    struct tcp *tcp = link->own;
    struct client *client = g_malloc0(sizeof *client);

    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
    switch_on(fd, SOL_SOCKET, SO_KEEPALIVE);
    link_watch(link, &client->reader, fd, on_readable);
    ev_io_init(&client->writer, on_writable, fd, EV_WRITE);
    client->writer.data = link;
    client->unsent = g_string_new("");
    tcp->clients = g_list_prepend(tcp->clients, client);
    return client;
}

static void accept_all(struct link *link)
{
    struct tcp *tcp = link->own;
    int fd;

    while ((fd = accept4(tcp->listening_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
        add_client(link, fd);
    }
    /* The port stays readable while there is no descriptor for the caller. */
    if (errno == EMFILE || errno == ENFILE) {
        ev_io_stop(link->loop, &tcp->acceptor);
        ev_timer_again(link->loop, &tcp->accept_pause);
    }
}

static void on_connection(struct ev_loop *loop, ev_io *acceptor, int events)
{
    (void)loop;
    (void)events;
    accept_all(acceptor->data);
}

static void on_accept_pause_over(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    ev_timer_stop(loop, timer);
    ev_io_start(loop, timer->data);
}

static void read_all(struct link *link)
{
    const struct tcp *tcp = link->own;
    bool more = true;

    if (ev_is_active(&tcp->acceptor)) {
        accept_all(link);
    }
    /* In rounds, so that one busy client cannot fill the RX queue before the others are heard. */
    for (int round = 0; more && round < LINK_CATCH_UP_READS; round++) {
        more = false;
        for (const GList *each = tcp->clients, *next; each != NULL; each = next) {
            next = each->next;
            more |= rx_queue_has_room(&link->rx_queue, LINK_READ_FRAMES) &&
                    read_client(link, each->data);
        }
    }
}

static bool send_frame(struct link *link, int64_t clock_us, const struct frame *frame)
{
    (void)clock_us;
    broadcast(link, NULL, frame);
    flush_all(link);
    return true;
}

static bool join(struct link *link, const struct endpoint *endpoint)
{
    int fd = endpoint_connect(endpoint);

    if (fd < 0) {
        return false;
    }
    struct client *server = add_client(link, fd);

    server->is_server = true;
    server->mode = SLCAN_OPEN;
    queue_line(link, server, "O\r", 2);
    flush_client(link, server);
    return true;
}

static bool open_tcp(struct link *link, struct problem *problem)
{
    struct tcp *tcp = link->own = g_malloc0(sizeof *tcp);
    struct endpoint endpoint;

    tcp->listening_fd = -1;
    if (!endpoint_parse(link->name + strlen("tcp:"), &endpoint, problem)) {
        return false;
    }
    if (link->request.may_join && endpoint.port != 0 && join(link, &endpoint)) {
        return true;
    }
    tcp->listening_fd = endpoint_listen(&endpoint, problem);
    if (tcp->listening_fd < 0) {
        return false;
    }
    snprintf(link->name, sizeof link->name, "tcp:%s%s%u", endpoint.host_given ? endpoint.host : "",
             endpoint.host_given ? ":" : "", endpoint.port);
    ev_timer_init(&tcp->accept_pause, on_accept_pause_over, 0, ACCEPT_PAUSE_S);
    tcp->accept_pause.data = &tcp->acceptor;
    link_watch(link, &tcp->acceptor, tcp->listening_fd, on_connection);
    return true;
}

static void close_tcp(struct link *link)
{
    struct tcp *tcp = link->own;

    while (tcp->clients != NULL) {
        remove_client(link, tcp->clients->data);
    }
    ev_io_stop(link->loop, &tcp->acceptor);
    ev_timer_stop(link->loop, &tcp->accept_pause);
    if (tcp->listening_fd >= 0) {
        close(tcp->listening_fd);
    }
    g_free(tcp);
}

const struct link_kind link_tcp = {open_tcp, close_tcp, read_all, send_frame};
