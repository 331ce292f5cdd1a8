/* What the two programs need of their hardware. Here that is Linux: a raw CAN socket and a clock.
 */
#pragma once

#include <linux/can.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ends the program if there is no such interface. */
void board_start(const char *interface);

/* Takes the next frame that has come in, and never waits for one. */
bool board_receive(struct can_frame *frame);
void board_send(const struct can_frame *frame);

/* Sleeps until one period after the last wake-up, so the task's own time does not add up. */
void board_wait_period(uint32_t period_ms);

/* SAE J1850: polynomial 1D, start and final XOR FF. */
uint8_t board_crc8(const uint8_t *bytes, size_t count);
