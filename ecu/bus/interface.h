/* A network interface by its name, and why it cannot be used as a CAN bus. */
#pragma once

#include "base/problem.h"

enum interface_state {
    INTERFACE_UP,
    INTERFACE_BUS_OFF, /* up, but without a carrier */
    INTERFACE_DOWN,
    INTERFACE_NOT_CAN,
    INTERFACE_MISSING,
};

struct interface {
    enum interface_state state;
    int index;
};

/* `fd` is any socket. */
struct interface interface_find(int fd, const char *name);

/* These return false, with the command that fixes it. */
bool interface_explain(int fd, const char *name, enum interface_state state,
                       struct problem *problem);
bool interface_explain_no_socket(const char *name, int error, struct problem *problem);
