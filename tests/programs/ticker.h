/* What the test programs share. Each sends 100#COUNT every 100 ms, starting 100 ms after its
 * launch, and answers 200#DATA with 201#DATA. They differ in how they wait. */
#pragma once

#include <errno.h>
#include <linux/can.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PERIOD_MS 100
#define PERIOD_US (PERIOD_MS * 1000L)
#define PERIOD_NS (PERIOD_US * 1000L)

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

#define FAILS(call, error) ((call) == -1 && errno == (error))

static int bus;

static inline int open_on(const char *interface)
{
    int fd = socket(PF_CAN, SOCK_RAW, CAN_RAW);
    struct sockaddr_can address;

    memset(&address, 0, sizeof address);
    address.can_family = AF_CAN;
    address.can_ifindex = (int)if_nametoindex(interface);
    CHECK(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

static inline void send_byte(int fd, canid_t id, unsigned byte)
{
    struct can_frame frame;

    memset(&frame, 0, sizeof frame);
    frame.can_id = id;
    frame.len = 1;
    frame.data[0] = (__u8)byte;
    CHECK(write(fd, &frame, sizeof frame) == sizeof frame);
}

static inline void tick(void)
{
    static unsigned count;

    send_byte(bus, 0x100, ++count);
}

/* Returns whether there was a frame. */
static inline int answer(int flags)
{
    static volatile size_t size = sizeof(struct can_frame); /* so that a fortified build checks */
    struct can_frame frame;

    if ((flags == 0 ? read(bus, &frame, size) : recv(bus, &frame, size, flags)) < 0) {
        return 0;
    }
    if (frame.can_id == 0x200) {
        send_byte(bus, 0x201, frame.data[0]);
    }
    return 1;
}

static inline void answer_all(void)
{
    while (answer(MSG_DONTWAIT)) {
    }
}

struct way {
    const char *name;
    void (*run)(void);
};

static inline int run_way(const struct way *ways, const char *name)
{
    for (; ways->name != NULL; ways++) {
        if (name != NULL && strcmp(ways->name, name) == 0) {
            ways->run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
