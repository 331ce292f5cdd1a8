/* A bus on a TCP port. Each connection is an adapter on it, and hears all the others. */
#include <errno.h>
#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bus/endpoint.h"
#include "bus/line_splitter.h"
#include "bus/link.h"
#include "bus/slcan.h"
#include "bus/socketcand.h"
#include "bus/tcp_writer.h"

#define ACCEPT_PAUSE_S 0.5

enum {
    CLIENTS_MAX = 100,
    TURN_ACCEPTS_MAX = 16,
    /* A peer that lags by more loses whole lines, as behind an adapter with a full buffer. Other
     * clients' frames are lost first, so that they cannot crowd out ours. */
    RELAYED_UNSENT_BYTES_MAX = 64 << 10,
    OWN_UNSENT_BYTES_MAX = 128 << 10,
    STEPPED_UNSENT_BYTES_MAX = 128 << 20, /* of all peers: an hour of 580 frames a second */
    /* A byte that is read is work for every peer. These bound that work, to some milliseconds, so
     * that the node's own cycle goes on under any load. */
    TURN_WORK_MAX = 64 << 10,
    CATCH_UP_WORK_MAX = 512 << 10,
};

struct peer {
    ev_io reader; /* first, so that a reader is its peer */
    struct tcp_writer writer;
    enum channel_mode mode;
    struct line_splitter splitter;
    unsigned next_round; /* in which it may be read again */
    bool heard;
    bool unacknowledged;
    bool refusal_told;
    bool slowness_told;
};

struct tcp {
    const struct protocol *protocol;
    const struct protocol_end *end; /* ours */
    int listening_fd;
    ev_io acceptor;
    ev_timer accept_pause;
    ev_prepare idle;
    GList *peers;
    size_t peer_count;
    size_t unsent_bytes;
    size_t work;    /* in this turn of the loop */
    unsigned round; /* in which each peer is read once; under load it takes several turns */
    bool round_unfinished;
    bool limit_told;
};

static void switch_on(int fd, int level, int option)
{
    const int on = 1;

    setsockopt(fd, level, option, &on, sizeof on);
}

static void flush_all(const struct tcp *tcp)
{
    for (const GList *each = tcp->peers; each != NULL; each = each->next) {
        tcp_writer_flush(&((struct peer *)each->data)->writer);
    }
}

static void drain_all(struct link *link)
{
    const struct tcp *tcp = link->own;

    flush_all(tcp);
    for (const GList *each = tcp->peers; each != NULL; each = each->next) {
        tcp_writer_drain(&((struct peer *)each->data)->writer, LINK_PATIENCE_MS);
    }
}

/* On a stepped bus a peer that reads misses nothing, whatever the others leave unread. */
static bool make_room(struct link *link, struct peer *peer, size_t limit_bytes)
{
    const struct tcp *tcp = link->own;

    if (link->request.stepped && tcp_writer_unsent_bytes(&peer->writer) >= limit_bytes) {
        if (tcp->unsent_bytes < STEPPED_UNSENT_BYTES_MAX) {
            return true;
        }
        if (!peer->writer.given_up) {
            drain_all(link);
        }
    }
    return tcp_writer_unsent_bytes(&peer->writer) < limit_bytes;
}

static void queue_line(struct link *link, struct peer *peer, const char *line, size_t length,
                       size_t limit_bytes)
{
    if (make_room(link, peer, limit_bytes)) {
        tcp_writer_add(&peer->writer, line, length);
    } else if (!peer->slowness_told) {
        peer->slowness_told = true;
        tell_user("%s: %s is not reading, and misses frames until it does", link->name,
                  link->joined ? "the server" : "a client");
    }
}

static void broadcast(struct link *link, const struct peer *source, int64_t clock_us,
                      const struct frame *frame)
{
    const struct tcp *tcp = link->own;
    char line[PROTOCOL_LINE_BYTES];
    size_t length = tcp->end->format(line, clock_log_time_us(clock_us), frame);

    for (const GList *each = tcp->peers; each != NULL; each = each->next) {
        struct peer *peer = each->data;

        if (peer != source && peer->mode != CHANNEL_CLOSED) {
            queue_line(link, peer, line, length,
                       source == NULL ? OWN_UNSENT_BYTES_MAX : RELAYED_UNSENT_BYTES_MAX);
        }
    }
}

static void take_line(struct link *link, struct peer *peer)
{
    const struct tcp *tcp = link->own;
    const char *line = peer->splitter.garbled ? "?" : g_strstrip(peer->splitter.text);
    struct line_effect effect = tcp->end->obey(&peer->mode, line);

    if (effect.has_frame) {
        broadcast(link, peer, clock_now_us(), &effect.frame);
        rx_queue_add(&link->rx_queue, &effect.frame, RX_QUEUE_NO_STAMP, peer->reader.fd);
    }
    if (effect.is_error && !link->ended) {
        link->ended = true;
        fail_outside(&link->failure, "the server on %s answers %s%s", link->name, line,
                     strstr(line, "open") ? "; name one of its buses, as in HOST:PORT/can1" : "");
    }
    if (link->joined || line[0] == '\0') {
        return;
    }
    tcp_writer_resume(&peer->writer); /* a client that speaks has read our last answer */
    queue_line(link, peer, effect.answer, strlen(effect.answer), OWN_UNSENT_BYTES_MAX);
    if (effect.answer_alone) {
        tcp_writer_pause(&peer->writer);
    }
    if (effect.refused && !peer->refusal_told) {
        peer->refusal_told = true;
        tell_user("%s: refused \"%.40s\" from a client; this bus speaks %s", link->name,
                  peer->splitter.text, tcp->protocol->example);
    }
}

static void remove_peer(struct link *link, struct peer *peer)
{
    struct tcp *tcp = link->own;

    tcp->peers = g_list_remove(tcp->peers, peer);
    tcp->peer_count--;
    link->ended = link->ended || link->joined;
    ev_io_stop(link->loop, &peer->reader);
    tcp_writer_stop(&peer->writer);
    close(peer->reader.fd);
    g_free(peer);
}

/* Only a socketcand server starts with "<". */
static bool check_server(struct link *link, char first_byte)
{
    const struct tcp *tcp = link->own;
    const struct protocol *spoken = first_byte == '<' ? &protocol_socketcand : &protocol_slcan;

    return spoken == tcp->protocol ||
           fail_outside(&link->failure, "the server on %s speaks another protocol; try %s%s",
                        link->name, spoken->prefix, strchr(link->name, ':') + 1);
}

/* Returns false if nothing was there. The peer may then be gone. */
static bool read_peer(struct link *link, struct peer *peer)
{
    struct tcp *tcp = link->own;
    char bytes[LINK_READ_BYTES];
    ssize_t count =
        read(peer->reader.fd, bytes, MIN(sizeof bytes, TURN_WORK_MAX / tcp->peer_count));

    if (count < 0 && errno == EAGAIN) {
        return false;
    }
    if (count <= 0 || (link->joined && !peer->heard && !check_server(link, bytes[0]))) {
        remove_peer(link, peer);
        return false;
    }
    tcp->work += (size_t)count * tcp->peer_count;
    peer->heard = true;
    peer->unacknowledged = true;
    for (const char *at = bytes; line_splitter_take(&peer->splitter, &at, bytes + count);) {
        take_line(link, peer);
    }
    flush_all(tcp);
    return true;
}

/* A client without TCP_NODELAY holds its next frame until the last is acknowledged. The kernel
 * forgets the option each time. */
static void acknowledge(struct peer *peer)
{
    if (peer->unacknowledged) {
        peer->unacknowledged = false;
        switch_on(peer->reader.fd, IPPROTO_TCP, TCP_QUICKACK);
    }
}

/* Returns as read_peer does. A busy peer must wait until each of the others has had its read. */
static bool read_in_turn(struct link *link, struct peer *peer, size_t work_max)
{
    struct tcp *tcp = link->own;

    if (peer->next_round == tcp->round + 1) {
        return false;
    }
    if (tcp->work >= work_max || !rx_queue_has_room(&link->rx_queue, LINK_READ_FRAMES)) {
        tcp->round_unfinished = true;
        return false;
    }
    peer->next_round = tcp->round + 1;
    return read_peer(link, peer);
}

/* Returns whether a new round begins. */
static bool end_turn(struct tcp *tcp)
{
    bool finished = !tcp->round_unfinished;

    tcp->round += finished;
    tcp->round_unfinished = false;
    return finished;
}

static void on_readable(struct ev_loop *loop, ev_io *reader, int events)
{
    (void)loop;
    (void)events;
    read_in_turn(reader->data, (struct peer *)reader, TURN_WORK_MAX);
}

static void add_peer(struct link *link, int fd, const char *greeting)
{
    struct tcp *tcp = link->own;
    struct peer *peer = g_malloc0(sizeof *peer);

    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
    switch_on(fd, SOL_SOCKET, SO_KEEPALIVE);
    link_watch(link, &peer->reader, fd, on_readable);
    tcp_writer_start(&peer->writer, link->loop, fd, &tcp->unsent_bytes);
    peer->mode = link->joined ? CHANNEL_OPEN : CHANNEL_CLOSED;
    peer->splitter.last_character = tcp->protocol->last_character;
    tcp->peers = g_list_prepend(tcp->peers, peer);
    tcp->peer_count++;
    tcp_writer_add(&peer->writer, greeting, strlen(greeting));
    tcp_writer_flush(&peer->writer);
}

static void turn_away(struct link *link, int fd)
{
    struct tcp *tcp = link->own;

    send(fd, tcp->protocol->no_room, strlen(tcp->protocol->no_room), 0);
    close(fd);
    if (!tcp->limit_told) {
        tcp->limit_told = true;
        tell_user("%s: refused a client, as the limit is %d at a time", link->name, CLIENTS_MAX);
    }
}

static void accept_clients(struct link *link, size_t count)
{
    struct tcp *tcp = link->own;
    int fd = 0;

    while (count-- > 0 &&
           (fd = accept4(tcp->listening_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
        if (tcp->peer_count < CLIENTS_MAX) {
            add_peer(link, fd, tcp->end->greeting);
        } else {
            turn_away(link, fd);
        }
    }
    /* The port stays readable while there is no descriptor for the caller. */
    if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
        ev_io_stop(link->loop, &tcp->acceptor);
        ev_timer_again(link->loop, &tcp->accept_pause);
    }
}

static void on_connection(struct ev_loop *loop, ev_io *acceptor, int events)
{
    (void)loop;
    (void)events;
    accept_clients(acceptor->data, TURN_ACCEPTS_MAX);
}

static void on_accept_pause_over(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    ev_timer_stop(loop, timer);
    ev_io_start(loop, timer->data);
}

static void read_all(struct link *link)
{
    struct tcp *tcp = link->own;
    size_t work_max = link->request.stepped ? SIZE_MAX : CATCH_UP_WORK_MAX;
    bool more = true;

    if (ev_is_active(&tcp->acceptor)) {
        accept_clients(link, CLIENTS_MAX - tcp->peer_count);
    }
    tcp->work = 0;
    for (int round = 0; more && round < LINK_CATCH_UP_READS; round++) {
        more = round == 0; /* the first only finishes the one that is under way */
        for (const GList *each = tcp->peers, *next; each != NULL; each = next) {
            struct peer *peer = each->data;

            next = each->next;
            acknowledge(peer); /* NOLINT(clang-analyzer-unix.Malloc): as in close_tcp */
            more |= read_in_turn(link, peer, work_max);
        }
        more &= end_turn(tcp);
    }
}

/* What can wait until the node has reacted. */
static void on_loop_idle(struct ev_loop *loop, ev_prepare *idle, int events)
{
    struct tcp *tcp = idle->data;

    (void)loop;
    (void)events;
    end_turn(tcp);
    tcp->work = 0;
    flush_all(tcp);
    for (const GList *each = tcp->peers; each != NULL; each = each->next) {
        acknowledge(each->data);
    }
}

/* A step's frames are written together, when it ends or the loop is next idle. */
static bool send_frame(struct link *link, int64_t clock_us, const struct frame *frame,
                       int patience_ms)
{
    broadcast(link, NULL, clock_us, frame);
    if (patience_ms == 0) {
        flush_all(link->own);
    }
    return true;
}

/* Cuts "/NAME" off the address. The name goes into a line of the protocol. */
static bool take_channel(char *address, const char **channel, struct problem *problem)
{
    char *slash = *channel != NULL ? strrchr(address, '/') : NULL;

    if (slash == NULL || strchr(slash, ':') != NULL) {
        return true;
    }
    *slash = '\0';
    *channel = slash + 1;
    return g_regex_match_simple("^[[:alnum:]_.@-]+\\z", *channel, G_REGEX_RAW, 0) ||
           fail(problem, "\"%s\" is not the name of a bus; write it like %s/can1", *channel,
                address);
}

static bool open_tcp(struct link *link, const struct protocol *protocol, struct problem *problem)
{
    struct tcp *tcp = link->own = g_malloc0(sizeof *tcp);
    g_autofree char *address = g_strdup(link->name + strlen(protocol->prefix));
    const char *channel = protocol->channel;
    struct endpoint endpoint;

    *tcp = (struct tcp){.protocol = protocol, .end = &protocol->server, .listening_fd = -1};
    if (!take_channel(address, &channel, problem) || !endpoint_parse(address, &endpoint, problem)) {
        return false;
    }
    ev_prepare_init(&tcp->idle, on_loop_idle);
    tcp->idle.data = tcp;
    ev_prepare_start(link->loop, &tcp->idle);

    int fd = link->request.may_join && endpoint.port != 0 ? endpoint_connect(&endpoint) : -1;

    if (fd >= 0) {
        g_autoptr(GString) greeting = g_string_new(protocol->client.greeting);

        g_string_replace(greeting, "*", channel != NULL ? channel : "", 1);
        link->joined = true;
        tcp->end = &protocol->client;
        add_peer(link, fd, greeting->str);
        return true;
    }
    if (link->request.must_join) {
        return fail_outside(problem,
                            "nothing listens on %s:%u. Check the port against the node's \"ready "
                            "on\" line, or start one: fanecu run %s",
                            endpoint.host, endpoint.port, link->name);
    }
    tcp->listening_fd = endpoint_listen(&endpoint, problem);
    if (tcp->listening_fd < 0) {
        return false;
    }
    snprintf(link->name, sizeof link->name, "%s%s%s%u", protocol->prefix,
             endpoint.host_given ? endpoint.host : "", endpoint.host_given ? ":" : "",
             endpoint.port);
    ev_timer_init(&tcp->accept_pause, on_accept_pause_over, 0, ACCEPT_PAUSE_S);
    tcp->accept_pause.data = &tcp->acceptor;
    link_watch(link, &tcp->acceptor, tcp->listening_fd, on_connection);
    return true;
}

static bool open_slcan(struct link *link, struct problem *problem)
{
    return open_tcp(link, &protocol_slcan, problem);
}

static bool open_socketcand(struct link *link, struct problem *problem)
{
    return open_tcp(link, &protocol_socketcand, problem);
}

/* The server closes its end once it has taken our last frame, so what we run next finds it done. */
static void leave(struct link *link, struct peer *server)
{
    struct pollfd socket = {.fd = server->reader.fd, .events = POLLIN};
    int64_t limit_us = clock_now_us() + LINK_PATIENCE_MS * US_PER_MS;

    tcp_writer_drain(&server->writer, LINK_PATIENCE_MS);
    shutdown(socket.fd, SHUT_WR);
    while (clock_now_us() < limit_us && poll(&socket, 1, LINK_PATIENCE_MS) > 0 &&
           read_peer(link, server)) {
    }
}

static void close_tcp(struct link *link)
{
    struct tcp *tcp = link->own;

    if (link->joined && tcp->peers != NULL) {
        leave(link, tcp->peers->data);
    }
    while (tcp->peers != NULL) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed peer has left the list */
        remove_peer(link, tcp->peers->data);
    }
    ev_prepare_stop(link->loop, &tcp->idle);
    ev_io_stop(link->loop, &tcp->acceptor);
    ev_timer_stop(link->loop, &tcp->accept_pause);
    if (tcp->listening_fd >= 0) {
        close(tcp->listening_fd);
    }
    g_free(tcp);
}

const struct link_kind link_slcan = {open_slcan, close_tcp, read_all, send_frame, drain_all};
const struct link_kind link_socketcand = {open_socketcand, close_tcp, read_all, send_frame,
                                          drain_all};
