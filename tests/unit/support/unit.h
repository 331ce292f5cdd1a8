/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The project has a fail() of its own; fail_msg() needs cmocka's, so it is replaced too. */
#undef fail
#undef fail_msg
#define fail_msg(...)                                                                              \
    do {                                                                                           \
        print_error(__VA_ARGS__);                                                                  \
        print_error("\n");                                                                         \
        _fail(__FILE__, __LINE__);                                                                 \
        __builtin_unreachable();                                                                   \
    } while (0)

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (__builtin_strstr((text), (part)) == NULL) {                                            \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part));                                       \
        }                                                                                          \
    } while (0)
