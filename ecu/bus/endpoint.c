#include "bus/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PORT_MAX = 65535,
};

bool endpoint_parse(const char *text, struct endpoint *endpoint, struct problem *problem)
{
    const char *colon = strrchr(text, ':');
    guint64 port;

    *endpoint = (struct endpoint){.host = "127.0.0.1", .host_given = colon != NULL};
    if (!g_ascii_string_to_unsigned(colon != NULL ? colon + 1 : text, 10, 0, PORT_MAX, &port,
                                    NULL)) {
        return fail(problem, "\"%s\" is not [HOST:]PORT: the port is a number from 0 to %d", text,
                    PORT_MAX);
    }
    endpoint->port = (unsigned)port;
    if (colon == NULL) {
        return true;
    }
    size_t length = (size_t)(colon - text);
    bool bracketed = length > 2 && text[0] == '[' && colon[-1] == ']';

    if (length == 0 || length >= sizeof endpoint->host ||
        (!bracketed && strcspn(text, ":/[] ") < length)) {
        return fail(problem, "\"%s\" is not [HOST:]PORT: write it like %u, 0.0.0.0:%u or [::1]:%u",
                    text, endpoint->port, endpoint->port, endpoint->port);
    }
    snprintf(endpoint->host, sizeof endpoint->host, "%.*s", (int)length, text);
    return true;
}

/* Returns getaddrinfo's status. */
static int resolve(const struct endpoint *endpoint, struct addrinfo **addresses)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    /* Some clients try 127.0.0.1 alone for this name, where the resolver may put ::1 first. */
    const char *name = strcmp(endpoint->host, "localhost") == 0 ? "127.0.0.1" : endpoint->host;
    g_autofree char *host = name[0] == '[' ? g_strndup(name + 1, strlen(name) - 2) : g_strdup(name);
    g_autofree char *port = g_strdup_printf("%u", endpoint->port);

    return getaddrinfo(host, port, &hints, addresses);
}

static bool start_listening(int fd, const struct addrinfo *address)
{
    const int on = 1;

    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0;
}

static bool start_connection(int fd, const struct addrinfo *address)
{
    return connect(fd, address->ai_addr, address->ai_addrlen) == 0;
}

/* Uses the first address that works, and frees them all. Returns the socket, or minus errno. */
static int open_socket(struct addrinfo *addresses, bool (*start)(int, const struct addrinfo *))
{
    int result = -EADDRNOTAVAIL;

    for (const struct addrinfo *each = addresses; each != NULL && result < 0;
         each = each->ai_next) {
        int fd = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

        result = fd >= 0 && start(fd, each) && fcntl(fd, F_SETFL, O_NONBLOCK) == 0 ? fd : -errno;
        if (result < 0 && fd >= 0) {
            close(fd);
        }
    }
    freeaddrinfo(addresses);
    return result;
}

static unsigned bound_port(int fd)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[16] = "0";

    if (getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    }
    return (unsigned)strtoul(port, NULL, 10);
}

int endpoint_listen(struct endpoint *endpoint, struct problem *problem)
{
    struct addrinfo *addresses;
    int status = resolve(endpoint, &addresses);

    if (status != 0) {
        fail_outside(problem, "cannot find host %s: %s", endpoint->host, gai_strerror(status));
        return -1;
    }
    int fd = open_socket(addresses, start_listening);

    if (fd < 0) {
        fail_outside(problem, "cannot listen on %s:%u: %s; %s", endpoint->host, endpoint->port,
                     strerror(-fd),
                     fd == -EADDRINUSE || fd == -EACCES
                         ? "choose another port, or 0 for a free one"
                         : "give an address of this machine, or 0.0.0.0 for all of them");
        return -1;
    }
    endpoint->port = bound_port(fd);
    return fd;
}

int endpoint_connect(const struct endpoint *endpoint)
{
    struct addrinfo *addresses;
    int fd = resolve(endpoint, &addresses) == 0 ? open_socket(addresses, start_connection) : -1;

    return fd < 0 ? -1 : fd;
}
