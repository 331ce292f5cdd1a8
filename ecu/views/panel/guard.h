/* Keeps other web sites away from the panel. A page that the user merely visits can aim requests
 * at loopback, or point its own name there (DNS rebinding); its Origin or Host gives it away. */
#pragma once

#include <stdbool.h>

enum {
    HOST_NAME_BYTES = 256,
};

struct own_names {
    bool loopback_only;
    char given[HOST_NAME_BYTES];   /* the HOST of the option */
    char machine[HOST_NAME_BYTES]; /* this computer's name; it counts only beyond loopback */
};

/* These take a header's value, or NULL if it is missing. The port in Host is not checked, since a
 * tunnel or a container may map it. */
bool host_is_own(const struct own_names *names, const char *host);
bool origin_is_own(const char *origin, const char *host);

/* A form on another site cannot send this type, and a script there would have to ask first. */
bool content_type_is_json(const char *content_type);
