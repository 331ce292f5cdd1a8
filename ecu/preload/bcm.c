#include "preload/can.h"

int bcm_open(int flags)
{
    (void)flags;
    refuse("opens a BCM socket");
}
