/* What the kinds of CAN socket share. */
#pragma once

#include <net/if.h>

#include "preload/descriptors.h"

struct raw_socket {
    struct descriptor descriptor;
    struct world_socket *shared;
    int interface;
    can_err_mask_t error_mask;
    int64_t timeout_ns; /* 0 for none */
    int64_t last_stamp_ns;
    int stamps_us, stamps_ns, stamping_flags, counts_drops; /* as the options were set */
};

extern const struct descriptor_kind raw_kind;

int raw_open(int flags);
int bcm_open(int flags);

/* `socket` is NOBODY for a frame of the broadcast manager. */
void can_send(const struct canfd_frame *raw, bool fd, int socket);

/* Every name is an interface, and all of them are the bench's one bus. */
int interface_index(const char *name);
bool interface_is_known(int index);
void interface_note_use(int index);
int interface_control(unsigned long request, struct ifreq *interface);
