/* The other end of the live benchmarks. BUS is a SocketCAN interface, or the port of an slcan bus.
 *
 *   bus_probe echo BUS                     the peer: answers each frame 100 with a frame 101
 *   bus_probe ping BUS ECHO_BUS ROUNDS     prints the node's and the echo's delay, in ns, a round
 *   bus_probe load BUS PER_SECOND SECONDS  other traffic, and the three inputs every 100 ms
 */
#include <arpa/inet.h>
#include <linux/can.h>
#include <linux/can/raw.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    ECHO_IN = 0x100,
    ECHO_OUT = 0x101,
    RELAYS = 0x6C0,
    COOLANT = 0x6E0,
    AC_REQUEST = 0x6E1,
    SPEED = 0x6E2,
    COOL = 1400, /* 90 degC */
    HOT = 1600,
    NS_PER_MS = 1000000,
    REST_MS = 11, /* the node sends at most one extra frame in 10 ms */
};

struct port {
    int fd;
    FILE *lines; /* NULL on SocketCAN */
};

static void check(bool well, const char *what)
{
    if (!well) {
        perror(what);
        exit(1);
    }
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static int64_t ns_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

/* On the clock of the kernel's timestamps. */
static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return ns_of(now);
}

static void sleep_until(int64_t time_ns)
{
    const int64_t second_ns = 1000 * (int64_t)NS_PER_MS;
    const struct timespec time = {time_ns / second_ns, time_ns % second_ns};

    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL);
}

static struct port open_can(const char *name, canid_t wanted)
{
    const struct sockaddr_can address = {.can_family = AF_CAN,
                                         .can_ifindex = (int)if_nametoindex(name)};
    const struct can_filter filter = {wanted, CAN_SFF_MASK};
    int fd = socket(PF_CAN, SOCK_RAW, CAN_RAW);

    check(address.can_ifindex != 0 &&
              setsockopt(fd, SOL_CAN_RAW, CAN_RAW_FILTER, &filter, sizeof filter) == 0 &&
              bind(fd, (const struct sockaddr *)&address, sizeof address) == 0,
          name);
    return (struct port){.fd = fd};
}

static struct port open_tcp(long port, bool serve)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    if (serve) {
        check(bind(fd, any, size) == 0 && listen(fd, 1) == 0 && getsockname(fd, any, &size) == 0,
              "listen");
        fprintf(stderr, "ready on %d\n", ntohs(address.sin_port));
        fd = accept(fd, NULL, NULL);
    } else {
        check(connect(fd, any, size) == 0 && write(fd, "O\r", 2) == 2, "connect");
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return (struct port){fd, fdopen(fd, "r")};
}

static struct port open_port(const char *name, canid_t wanted, bool serve)
{
    if (name[0] >= '0' && name[0] <= '9') {
        return open_tcp(number(name), serve);
    }
    struct port port = open_can(name, wanted);

    if (serve) {
        fprintf(stderr, "ready on %s\n", name);
    }
    return port;
}

static void send_frame(const struct port *port, canid_t id, unsigned value)
{
    const struct can_frame frame = {
        .can_id = id, .can_dlc = 2, .data = {(uint8_t)(value >> 8), (uint8_t)value}};
    char line[32];

    if (port->lines == NULL) {
        check(write(port->fd, &frame, sizeof frame) > 0, "send");
    } else {
        size_t length = (size_t)snprintf(line, sizeof line, "t%03X2%04X\r", id, value);

        check(write(port->fd, line, length) > 0, "send");
    }
}

/* Returns the first byte of the next frame with this ID. */
static unsigned long receive(const struct port *port, canid_t id)
{
    static char *line;
    static size_t size;
    struct can_frame frame;

    if (port->lines == NULL) {
        check(read(port->fd, &frame, sizeof frame) > 0, "receive");
        return frame.data[0];
    }
    for (;;) {
        check(getdelim(&line, &size, '\r', port->lines) > 0, "receive");
        if (line[0] == 't' && strlen(line) > 7) {
            line[7] = '\0'; /* after three digits of ID, one of length and two of data */
            unsigned long head = strtoul(line + 1, NULL, 16);

            if (head >> 12 == id) {
                return head & 0xFF;
            }
        }
    }
}

static void echo(const char *bus)
{
    const struct port port = open_port(bus, ECHO_IN, true);
    char bytes[64];

    for (ssize_t count; (count = read(port.fd, bytes, sizeof bytes)) > 0;) {
        /* It parses nothing: it sets the last digit of the ID, and sends the bytes back. */
        if (port.lines == NULL) {
            memcpy(bytes, &(canid_t){ECHO_OUT}, sizeof(canid_t));
        } else {
            bytes[3] = '1';
        }
        check(write(port.fd, bytes, (size_t)count) > 0, "echo");
    }
}

static int64_t delay_ns(const struct port *port, canid_t id, unsigned value, canid_t answer_id,
                        unsigned answer)
{
    char stale[256];

    sleep_until(now_ns() + REST_MS * (int64_t)NS_PER_MS);
    /* Cyclic frames that came meanwhile are not the node's delay. */
    while (recv(port->fd, stale, sizeof stale, MSG_DONTWAIT) > 0) {
    }
    int64_t start_ns = now_ns();

    send_frame(port, id, value);
    while (receive(port, answer_id) != answer) {
    }
    /* On SocketCAN: when the answer reached the bus, not when this process next got to run. */
    if (port->lines == NULL) {
        struct timespec stamp;

        check(ioctl(port->fd, SIOCGSTAMPNS, &stamp) == 0, "timestamp");
        return ns_of(stamp) - start_ns;
    }
    return now_ns() - start_ns;
}

static void ping(const char *node_bus, const char *echo_bus, long rounds)
{
    const struct port node = open_port(node_bus, RELAYS, false);
    const struct port peer = open_port(echo_bus, ECHO_OUT, false);
    int64_t(*delays)[2] = calloc((size_t)rounds, sizeof *delays);

    for (long round = 0; round < rounds; round++) {
        unsigned value = round % 2 == 0 ? HOT : COOL;

        delays[round][0] = delay_ns(&node, COOLANT, value, RELAYS, value == HOT ? 2 : 0);
        delays[round][1] = delay_ns(&peer, ECHO_IN, value, ECHO_OUT, value >> 8);
    }
    for (long round = 0; round < rounds; round++) {
        printf("%lld %lld\n", (long long)delays[round][0], (long long)delays[round][1]);
    }
    free(delays);
}

/* Prints the rate that it reached, and how many inputs it sent. */
static void load(const char *bus, long per_second, long seconds)
{
    const struct port port = open_port(bus, RELAYS, false);
    const int64_t start_ns = now_ns();
    long others = 0;
    long inputs = 0;

    for (long ms = 0; ms < seconds * 1000; ms++) {
        if (ms % 100 == 0) {
            send_frame(&port, COOLANT, COOL);
            send_frame(&port, AC_REQUEST, 0);
            send_frame(&port, SPEED, 0);
            inputs += 3;
        }
        for (; others < per_second * (ms + 1) / 1000; others++) {
            send_frame(&port, (canid_t)(0x200 + others % 0x400), 0);
        }
        sleep_until(start_ns + (ms + 1) * NS_PER_MS);
    }
    printf("%f %ld\n", (double)others * 1e9 / (double)(now_ns() - start_ns), inputs);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "echo") == 0) {
        echo(argv[2]);
    } else if (argc == 5 && strcmp(argv[1], "ping") == 0) {
        ping(argv[2], argv[3], number(argv[4]));
    } else if (argc == 5 && strcmp(argv[1], "load") == 0) {
        load(argv[2], number(argv[3]), number(argv[4]));
    } else {
        fputs("usage: see the top of bus_probe.c\n", stderr);
        return 2;
    }
    return 0;
}
