#pragma once

/* From here on, this process and all that descend from it die of SIGSYS if they ask the kernel for
 * a CAN socket. So one that has shed the library, by an exec, cannot reach a real bus. */
void fence_off_kernel_can(void);
