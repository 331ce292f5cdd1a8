/* Turns one DBC signal, and what a map says about it, into an input's row of the message table. */
#pragma once

#include "core/node/node.h"
#include "formats/dbc/set.h"
#include "setup/map/map.h"

struct signal_source {
    enum input input;
    const struct input_info *info;
    struct dbc_place place; /* free of flaws */
    const struct dbc_set *dbcs;
    const struct map_rule *rule;
    const char *map_name;
};

/* It tells the user what it had to assume. */
bool bind_signal(const struct signal_source *source, struct node_setup *node,
                 struct problem *problem);

/* A unit as DBC files write "none": "", "-"... */
bool unit_is_empty(const char *unit);
