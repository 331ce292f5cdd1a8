#include <stdlib.h>
#include <string.h>

#include "support/fixture.h"
#include "views/timeline.h"

static char *text;
static size_t text_size;
static struct timeline timeline;

static struct fixture *watched(const char *profile)
{
    struct fixture *fixture = fixture_start(profile);

    node_add_observer(&fixture->node, timeline_start(&timeline, fixture->node.setup,
                                                     open_memstream(&text, &text_size), false));
    return fixture;
}

static void assert_printed(const char *expected)
{
    fclose(timeline.stream);
    assert_string_equal(text, expected);
    free(text);
}

TEST(a_line_gives_time_level_relays_reason_timer_and_code_in_words)
{
    struct fixture *fixture = watched("l29");

    fixture_hold(fixture, "CoolantTemp", 110);
    fixture_wait_ms(fixture, 10000);
    fixture_hold(fixture, "CoolantTemp", 90);
    fixture_stop(fixture, "VehicleSpeed");
    fixture_wait_ms(fixture, 45000);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_printed(
        "    5.000 s  fan high 100%  Relay1  coolant (timer holds the fan for 50.0 s)\n"
        "   15.000 s  fan high 100%  Relay1  minimum on time (timer holds the fan for 40.0 s)\n"
        "   16.000 s  fan high 100%  Relay1  minimum on time (timer holds the fan for 39.0 s)"
        "  [U0121 set: vehicle speed signal lost]\n"
        "   55.000 s  fan off    0%  -\n"
        "   60.000 s  fan off    0%  -       [key off]"
        "  [U0121 no longer active: vehicle speed signal lost]\n");
}

TEST(flashing_the_mil_prints_nothing)
{
    struct fixture *fixture = watched("lumina-apv");

    fixture_hold(fixture, "AldlGrounded", 1);
    fixture_wait_ms(fixture, 20000);
    assert_printed("    5.000 s  fan high 100%  Relay1  service\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_time_level_relays_reason_timer_and_code_in_words),
        cmocka_unit_test(flashing_the_mil_prints_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
