#include <glib.h>

#include "support/unit.h"
#include "views/panel/guard.h"

static const struct own_names on_loopback = {true, "127.0.0.1", "bench"};
static const struct own_names on_network = {false, "rig.lab.example", "bench"};

TEST(a_host_is_ours_only_by_a_name_that_no_other_site_can_hold)
{
    static const struct {
        const char *host;
        bool on_loopback;
        bool on_network;
    } cases[] = {
        {"localhost", true, true},
        {"LocalHost:8080", true, true},
        {"127.0.0.1:8080", true, true},
        {"127.0.1.1", true, true},
        {"[::1]:8080", true, true},
        {"192.0.2.7:8080", false, true},
        {"[2001:db8::1]", false, true},
        {"bench:8080", false, true},
        {"bench.local", false, true},
        {"rig.lab.example:80", false, true},
        {"bench.other.example", false, false},
        {"benchmark", false, false},
        {"other.example:8080", false, false},
        {"localhost.other.example", false, false},
        {"127.0.0.1.other.example", false, false},
        {"localhost:80@other.example", false, false},
        {"[::1", false, false},
        {"[::1]x", false, false},
        {":8080", false, false},
        {"", false, false},
        {NULL, false, false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (host_is_own(&on_loopback, cases[i].host) != cases[i].on_loopback ||
            host_is_own(&on_network, cases[i].host) != cases[i].on_network) {
            fail_msg("case %zu", i);
        }
    }
}

TEST(an_origin_is_ours_only_with_the_same_scheme_name_and_port)
{
    assert_true(origin_is_own(NULL, "localhost:8080"));
    assert_true(origin_is_own("http://localhost:8080", "localhost:8080"));
    assert_false(origin_is_own("http://localhost:3000", "localhost:8080"));
    assert_false(origin_is_own("http://localhost:80801", "localhost:8080"));
    assert_false(origin_is_own("https://localhost:8080", "localhost:8080"));
    assert_false(origin_is_own("null", "localhost:8080"));
    assert_false(origin_is_own("", "localhost:8080"));
}

TEST(json_is_json_whatever_its_case_and_parameters)
{
    assert_true(content_type_is_json("application/json"));
    assert_true(content_type_is_json("Application/JSON ; charset=utf-8"));
    assert_false(content_type_is_json("application/jsonp"));
    assert_false(content_type_is_json("text/plain; application/json"));
    assert_false(content_type_is_json(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_ours_only_by_a_name_that_no_other_site_can_hold),
        cmocka_unit_test(an_origin_is_ours_only_with_the_same_scheme_name_and_port),
        cmocka_unit_test(json_is_json_whatever_its_case_and_parameters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
