/* The addresses and the times of a claim (J1939-81). */
#include "core/j1939/claim.h"
#include "support/frames.h"
#include "support/unit.h"

#define FAN_DRIVE UINT64_C(0x00003A0000000001)

static struct address_claim claim;

/* When its next frame goes out, from time zero on. */
static int64_t send_next(struct frame *frame)
{
    struct instant instant = instant_at(0);

    if (!claim_poll(&claim, &instant, frame)) {
        instant = instant_at(instant.wake_us);
        assert_true(claim_poll(&claim, &instant, frame));
    }
    return instant.now_us;
}

static void start(uint64_t name, uint8_t address)
{
    struct frame frame;

    claim_start(&claim, name, address, 0);
    assert_int_equal(send_next(&frame), 0);
}

/* The rival has the lowest NAME of all. */
static void rival_claims(uint8_t address)
{
    struct frame frame = frame_from_text("18EEFF00#0000000000000000");

    frame.id |= address;
    claim_receive(&claim, &frame, 0);
}

static int64_t objection_us(uint8_t address)
{
    struct instant instant = instant_at(0);

    start(FAN_DRIVE, address);
    return claim_is_held(&claim, &instant) ? 0 : instant.wake_us;
}

static int64_t cannot_claim_us(uint64_t name)
{
    struct frame frame;

    start(name, 0x4E);
    rival_claims(0x4E);
    int64_t sent_us = send_next(&frame);

    assert_int_equal(frame.id, 0x18EEFFFE);
    return sent_us;
}

TEST(only_the_addresses_80_to_f7_wait_250_ms)
{
    assert_int_equal(objection_us(0x7F), 0);
    assert_int_equal(objection_us(0x80), 250 * US_PER_MS);
    assert_int_equal(objection_us(0xF7), 250 * US_PER_MS);
    assert_int_equal(objection_us(0xF8), 0);
}

TEST(f7_is_the_last_address_to_move_to)
{
    struct frame frame;

    start(FAN_DRIVE | NAME_MAY_MOVE, 0x4E);
    for (uint8_t address = 0x80; address < 0xF7; address++) {
        rival_claims(address);
    }
    rival_claims(0x4E);
    send_next(&frame);
    assert_int_equal(frame.id, 0x18EEFFF7);
}

/* They share the ID of "cannot claim", so their frames would collide. */
TEST(losers_whose_names_differ_in_one_bit_speak_at_different_times)
{
    for (unsigned bit = 1; bit < 63; bit++) {
        assert_int_not_equal(cannot_claim_us(FAN_DRIVE ^ UINT64_C(1) << bit),
                             cannot_claim_us(FAN_DRIVE));
    }
}

TEST(the_waits_of_losers_span_0_to_153_ms)
{
    int64_t shortest_us = NEVER_US;
    int64_t longest_us = 0;

    for (uint64_t identity = 0; identity <= 0xFF; identity++) {
        int64_t wait_us = cannot_claim_us(FAN_DRIVE ^ identity);

        shortest_us = earlier_us(shortest_us, wait_us);
        longest_us = later_us(longest_us, wait_us);
    }
    assert_int_equal(shortest_us, 0);
    assert_int_equal(longest_us, 153 * US_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_addresses_80_to_f7_wait_250_ms),
        cmocka_unit_test(f7_is_the_last_address_to_move_to),
        cmocka_unit_test(losers_whose_names_differ_in_one_bit_speak_at_different_times),
        cmocka_unit_test(the_waits_of_losers_span_0_to_153_ms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
