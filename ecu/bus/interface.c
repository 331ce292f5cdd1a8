#include "bus/interface.h"

#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/names.h"

static enum interface_state state_of_flags(int flags)
{
    if ((flags & IFF_UP) == 0) {
        return INTERFACE_DOWN;
    }
    return (flags & IFF_RUNNING) != 0 ? INTERFACE_UP : INTERFACE_BUS_OFF;
}

struct interface interface_find(int fd, const char *name)
{
    struct interface interface = {.state = INTERFACE_MISSING};
    struct ifreq query = {0};

    /* The kernel would cut a long name short, and take "can0:1" for can0. */
    if (strlen(name) >= sizeof query.ifr_name || strchr(name, ':') != NULL) {
        return interface;
    }
    memcpy(query.ifr_name, name, strlen(name) + 1);
    if (ioctl(fd, SIOCGIFINDEX, &query) != 0) {
        return interface;
    }
    interface.index = query.ifr_ifindex;
    if (ioctl(fd, SIOCGIFHWADDR, &query) == 0 && query.ifr_hwaddr.sa_family != ARPHRD_CAN) {
        interface.state = INTERFACE_NOT_CAN;
    } else if (ioctl(fd, SIOCGIFFLAGS, &query) == 0) {
        interface.state = state_of_flags(query.ifr_flags);
    }
    return interface;
}

static struct nearest nearest_can_interface(int fd, const char *name)
{
    struct nearest nearest = nearest_to(name);
    struct if_nameindex *all = if_nameindex();

    if (all != NULL) {
        for (const struct if_nameindex *each = all; each->if_name != NULL; each++) {
            if (interface_find(fd, each->if_name).state <= INTERFACE_DOWN) {
                nearest_offer(&nearest, each->if_name);
            }
        }
        if_freenameindex(all);
    }
    return nearest;
}

static bool sounds_virtual(const char *name)
{
    return name[0] == 'v';
}

bool interface_explain(int fd, const char *name, enum interface_state state,
                       struct problem *problem)
{
    if (state == INTERFACE_DOWN) {
        return fail_outside(problem,
                            "interface %s is down. To bring it up:\n  sudo ip link set %s up%s",
                            name, name, sounds_virtual(name) ? "" : " type can bitrate 500000");
    }
    if (state == INTERFACE_BUS_OFF) {
        return fail_outside(problem,
                            "interface %s is bus-off (no carrier). Check the bit rate and the "
                            "wiring, then restart it:\n"
                            "  sudo ip link set %s down && sudo ip link set %s up",
                            name, name, name);
    }
    struct nearest nearest = nearest_can_interface(fd, name);

    if (state == INTERFACE_NOT_CAN) {
        return fail_outside(problem, "%s is not a CAN interface%s", name, nearest_hint(&nearest));
    }
    return fail_outside(problem,
                        "no such interface: %s%s\nAn adapter shows in \"ip link\" once it is "
                        "plugged in. To make a virtual bus:\n"
                        "  sudo ip link add %s type vcan && sudo ip link set %s up",
                        name, nearest_hint(&nearest), sounds_virtual(name) ? name : "vcan0",
                        sounds_virtual(name) ? name : "vcan0");
}

bool interface_explain_no_socket(const char *name, int error, struct problem *problem)
{
    if (error != EAFNOSUPPORT && error != EPROTONOSUPPORT) {
        return fail_outside(problem, "cannot open %s: %s", name, strerror(error));
    }
    return fail_outside(problem,
                        "cannot open %s: this kernel has no CAN support. To load it:\n"
                        "  sudo modprobe -a can_raw vcan\n"
                        "Where there are no such modules (WSL2, Docker, CI), use the bus "
                        "tcp:29536, which needs none.",
                        name);
}
