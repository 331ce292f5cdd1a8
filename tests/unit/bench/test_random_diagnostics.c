/* A scan tool gone mad must not keep the node from its work. */
#include <glib.h>

#include "support/tester.h"

enum {
    FRAMES = 1000000,
    FRAMES_BETWEEN_CHECKS = 5000,
    RELAY_FRAME_ID = 0x6C0,
};

#define RELAY_CYCLE_US (100 * US_PER_MS)

static uint64_t seed = 0x2F0200;
static int64_t relay_frame_due_us;
static size_t replies_by_first_byte[256];

/* The high bits of a 64-bit linear congruential generator: the same on every machine. */
static uint32_t random_below(size_t limit)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((seed >> 33) % limit);
}

/* Pure noise hardly ever gets past ISO-TP, so most frames are real ones with a few bytes hurt. */
static struct frame random_frame(void)
{
    static const uint32_t ids[] = {0x7E0, 0x7E0, 0x7E0, 0x7DF, 0x18DA10F1, 0x18DB33F1};
    static const char *const patterns[] = {
        "07 01 05 0C 0D 0F 1F 01",
        "05 02 02 00 05 00",
        "01 03",
        "01 04",
        "02 09 02",
        "01 0A",
        "02 10 03",
        "02 10 01",
        "02 11 01",
        "04 14 FFFFFF",
        "04 14 048014",
        "03 19 02 FF",
        "02 19 0A",
        "06 19 04 011800 FF",
        "06 19 06 011800 FF",
        "07 22 F190 0100 0212",
        "05 2F 0200 03 02",
        "04 2F 0200 00",
        "02 3E 80",
        "1013 22 F190 F190 F1",
        "1200 22",
        "21 90 F190 F190 F190",
        "22 F190 F190 F190",
        "300000",
        "3002F1",
        "310000",
        "",
    };
    struct frame frame = {.id = ids[random_below(G_N_ELEMENTS(ids))],
                          .length = FRAME_CLASSIC_BYTES};

    frame.extended = frame.id > FRAME_STANDARD_ID_MAX;
    if (random_below(8) == 0) {
        frame.length = (uint8_t)random_below(random_below(2) ? 9 : FRAME_FD_BYTES + 1);
        frame.fd = frame.length > FRAME_CLASSIC_BYTES;
    }
    for (size_t i = 0; i < frame.length; i++) {
        frame.data[i] = (uint8_t)random_below(256);
    }
    hex_to_bytes(patterns[random_below(G_N_ELEMENTS(patterns))], frame.data);
    while (random_below(3) == 0) {
        frame.data[random_below(FRAME_CLASSIC_BYTES)] = (uint8_t)random_below(256);
    }
    return frame;
}

static void watch_frame(void *context, int64_t time_us, const struct frame *frame,
                        enum delivery delivery)
{
    (void)context;
    if (delivery == DELIVER_IN_ORDER && frame->data[0] < 0x20) {
        replies_by_first_byte[frame->data[frame->data[0] < 0x10 ? 1 : 2]]++;
    } else if (frame->id == RELAY_FRAME_ID && time_us >= relay_frame_due_us) {
        assert_int_equal(time_us, relay_frame_due_us);
        relay_frame_due_us += RELAY_CYCLE_US;
    }
}

TEST(a_million_random_frames_cost_no_relay_frame_and_the_next_good_request_is_answered)
{
    static const double coolant_degc[] = {70, 108, 115, -40, 150};
    static const uint8_t services[] = {0x01, 0x02, 0x03, 0x04, 0x07, 0x09, 0x0A,
                                       0x10, 0x11, 0x14, 0x19, 0x22, 0x2F, 0x3E};
    struct fixture *fixture = tester_start("gm-3relay");

    relay_frame_due_us = (fixture->now_us / RELAY_CYCLE_US + 1) * RELAY_CYCLE_US;
    node_add_observer(&fixture->node, (struct node_observer){.sent = watch_frame});
    for (int sent = 1; sent <= FRAMES; sent++) {
        struct frame frame = random_frame();

        fixture->diag_frame_count = 0;
        fixture_wait_us(fixture, random_below(2000));
        node_receive(&fixture->node, fixture->now_us, &frame);
        if (sent % FRAMES_BETWEEN_CHECKS == 0) {
            assert_reply(fixture, "22 F190", "62 F190" TEST_VIN_HEX);
            /* Left in peace for a while, the monitors set codes for the next frames to find. */
            fixture_hold(fixture, "CoolantTemp",
                         coolant_degc[random_below(G_N_ELEMENTS(coolant_degc))]);
            fixture_wait_ms(fixture, 4500);
        }
    }
    assert_true(relay_frame_due_us > fixture->now_us);
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        assert_true(replies_by_first_byte[services[i] + 0x40] > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_million_random_frames_cost_no_relay_frame_and_the_next_good_request_is_answered),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
