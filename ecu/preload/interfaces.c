/* The CAN interfaces that a program sees: whichever it asks for. */
#include <net/if_arp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "preload/can.h"

enum {
    FIRST_INDEX = 1000,
    QUEUE_LENGTH = 10, /* the kernel's default */
};

int interface_index(const char *name)
{
    for (int i = 0; name[0] != '\0' && i < WORLD_INTERFACES_MAX; i++) {
        char *known = world->interfaces[i];

        if (known[0] == '\0') {
            snprintf(known, IFNAMSIZ, "%.*s", IFNAMSIZ - 1, name);
        }
        if (strncmp(known, name, IFNAMSIZ - 1) == 0) {
            return FIRST_INDEX + i;
        }
    }
    errno = ENODEV;
    return 0;
}

bool interface_is_known(int index)
{
    return index >= FIRST_INDEX && index < FIRST_INDEX + WORLD_INTERFACES_MAX &&
           world->interfaces[index - FIRST_INDEX][0] != '\0';
}

/* On one bus, a gateway would hear all that it forwards, and a test of it would mean nothing. */
void interface_note_use(int index)
{
    int *used = &my_program()->interface;
    char deed[sizeof world->refusal];

    if (*used != 0 && index != 0 && index != *used) {
        snprintf(deed, sizeof deed,
                 "uses both %s and %s, and the bench has one bus; have it use one of them",
                 world->interfaces[*used - FIRST_INDEX], world->interfaces[index - FIRST_INDEX]);
        refuse(deed);
    }
    *used = index != 0 ? index : *used;
}

int interface_control(unsigned long request, struct ifreq *interface)
{
    switch (request) {
    case SIOCGIFINDEX:
        interface->ifr_ifindex = interface_index(interface->ifr_name);
        return interface->ifr_ifindex != 0 ? 0 : -1;
    case SIOCGIFNAME:
        return if_indextoname((unsigned)interface->ifr_ifindex, interface->ifr_name) != NULL
                   ? 0
                   : fail_with(ENODEV);
    case SIOCGIFFLAGS:
        interface->ifr_flags = IFF_UP | IFF_RUNNING | IFF_NOARP;
        return 0;
    case SIOCGIFMTU:
        interface->ifr_mtu = CANFD_MTU;
        return 0;
    case SIOCGIFHWADDR:
        interface->ifr_hwaddr = (struct sockaddr){.sa_family = ARPHRD_CAN};
        return 0;
    case SIOCGIFTXQLEN:
        interface->ifr_qlen = QUEUE_LENGTH;
        return 0;
    case SIOCSIFFLAGS:
    case SIOCSIFTXQLEN:
        return 0;
    default:
        return fail_with(ENOTTY);
    }
}

EXPORT unsigned if_nametoindex(const char *name)
{
    return on_bench() ? (unsigned)interface_index(name) : REAL(if_nametoindex)(name);
}

EXPORT char *if_indextoname(unsigned index, char name[IF_NAMESIZE])
{
    if (!on_bench() || !interface_is_known((int)index)) {
        return REAL(if_indextoname)(index, name);
    }
    return memcpy(name, world->interfaces[index - FIRST_INDEX], IF_NAMESIZE);
}
