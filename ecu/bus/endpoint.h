/* TCP sockets for a [HOST:]PORT as users give it. HOST is loopback unless given, an IPv6 address
 * stands in brackets, and port 0 picks a free one. The sockets do not block. */
#pragma once

#include "base/problem.h"

struct endpoint {
    char host[256]; /* as given, brackets and all; else "127.0.0.1" */
    bool host_given;
    unsigned port;
};

bool endpoint_parse(const char *text, struct endpoint *endpoint, struct problem *problem);

/* Returns a listening socket and sets the real port, or returns -1 after a problem. */
int endpoint_listen(struct endpoint *endpoint, struct problem *problem);

/* Returns a connected socket, or -1 if nothing listens there. */
int endpoint_connect(const struct endpoint *endpoint);
