#include "views/panel/guard.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_port_or_nothing(const char *text)
{
    return text[0] == '\0' || (text[0] == ':' && text[1 + strspn(text + 1, "0123456789")] == '\0');
}

/* Drops the port, and the brackets of an IPv6 address. */
static bool copy_bare_name(const char *host, char name[HOST_NAME_BYTES])
{
    bool bracketed = host[0] == '[';
    const char *start = host + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");

    if (length == 0 || length >= HOST_NAME_BYTES || (bracketed && start[length] != ']')) {
        return false;
    }
    snprintf(name, HOST_NAME_BYTES, "%.*s", (int)length, start);
    return is_port_or_nothing(start + length + bracketed);
}

static bool is_machine_name(const char *machine, const char *name)
{
    size_t length = strlen(machine);

    return length > 0 && strncasecmp(name, machine, length) == 0 &&
           (name[length] == '\0' || strcasecmp(name + length, ".local") == 0);
}

bool host_is_own(const struct own_names *names, const char *host)
{
    char name[HOST_NAME_BYTES];
    struct in_addr ipv4;
    struct in6_addr ipv6;

    if (host == NULL || !copy_bare_name(host, name)) {
        return false;
    }
    if (strcasecmp(name, "localhost") == 0 || strcasecmp(name, names->given) == 0) {
        return true;
    }
    /* An address cannot be rebound, and behind a router or in a container ours may be any. */
    if (inet_pton(AF_INET, name, &ipv4) == 1) {
        return !names->loopback_only || ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    if (inet_pton(AF_INET6, name, &ipv6) == 1) {
        return !names->loopback_only || IN6_IS_ADDR_LOOPBACK(&ipv6);
    }
    return !names->loopback_only && is_machine_name(names->machine, name);
}

bool origin_is_own(const char *origin, const char *host)
{
    static const char scheme[] = "http://";

    return origin == NULL || (strncasecmp(origin, scheme, strlen(scheme)) == 0 &&
                              strcasecmp(origin + strlen(scheme), host) == 0);
}

bool content_type_is_json(const char *content_type)
{
    static const char json[] = "application/json";

    if (content_type == NULL || strncasecmp(content_type, json, strlen(json)) != 0) {
        return false;
    }
    const char *rest = content_type + strlen(json);

    rest += strspn(rest, " \t");
    return *rest == '\0' || *rest == ';';
}
