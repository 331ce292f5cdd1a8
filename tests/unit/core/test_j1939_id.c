/* The parts of an identifier, as SAE J1939-21 divides it. */
#include "core/j1939/controller.h"
#include "core/node/protocol.h"
#include "support/frames.h"
#include "support/unit.h"

static void assert_addressed(const char *text, uint32_t pgn, uint8_t destination)
{
    struct frame frame = frame_from_text(text);
    struct group group = group_in(&frame);

    assert_int_equal(group.pgn, pgn);
    assert_int_equal(group.destination, destination);
}

TEST(from_format_f0_on_the_next_byte_is_part_of_the_pgn_and_no_destination)
{
    assert_addressed("18EF03F9#00", 0xEF00, 0x03);
    assert_addressed("0CF00400#00", 0xF004, J1939_GLOBAL_ADDRESS);
}

TEST(a_request_is_listened_for_from_every_source)
{
    struct id_filter ids[PROTOCOL_IDS_MAX];
    size_t count = j1939_list_received_ids(&(struct j1939_setup){.enabled = true}, ids);
    struct frame request = frame_from_text("18EA4E00#CAFE00");

    for (unsigned source = 0; source <= J1939_NULL_ADDRESS; source++) {
        size_t matches = 0;

        request.id = j1939_from(request.id, (uint8_t)source);
        for (size_t i = 0; i < count; i++) {
            matches += id_filter_matches(&ids[i], &request);
        }
        assert_int_equal(matches, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_format_f0_on_the_next_byte_is_part_of_the_pgn_and_no_destination),
        cmocka_unit_test(a_request_is_listened_for_from_every_source),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
