#include "board.h"

#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#define NS_PER_MS 1000000L
#define NS_PER_S 1000000000L

static int can_socket;
static struct timespec wake_time;

static void stop_on_error(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

void board_start(const char *interface)
{
    can_socket = socket(PF_CAN, SOCK_RAW, CAN_RAW);
    if (can_socket < 0) {
        stop_on_error("CAN socket");
    }
    struct sockaddr_can address = {.can_family = AF_CAN,
                                   .can_ifindex = (int)if_nametoindex(interface)};

    if (address.can_ifindex == 0 ||
        bind(can_socket, (struct sockaddr *)&address, sizeof address) != 0) {
        stop_on_error(interface);
    }
    clock_gettime(CLOCK_MONOTONIC, &wake_time);
}

bool board_receive(struct can_frame *frame)
{
    return recv(can_socket, frame, sizeof *frame, MSG_DONTWAIT) == sizeof *frame;
}

/* A frame that finds the queue full or the bus down is dropped: a newer one follows. */
void board_send(const struct can_frame *frame)
{
    send(can_socket, frame, sizeof *frame, MSG_DONTWAIT);
}

void board_wait_period(uint32_t period_ms)
{
    wake_time.tv_nsec += (long)period_ms * NS_PER_MS;
    wake_time.tv_sec += wake_time.tv_nsec / NS_PER_S;
    wake_time.tv_nsec %= NS_PER_S;
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake_time, NULL) == EINTR) {
    }
}

uint8_t board_crc8(const uint8_t *bytes, size_t count)
{
    uint8_t crc = 0xFF;

    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = (uint8_t)((crc & 0x80) != 0 ? crc << 1 ^ 0x1D : crc << 1);
        }
    }
    return crc ^ 0xFF;
}
