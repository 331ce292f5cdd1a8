/* A scan tool on the bench. Bytes are written in hex, and spaces between them mean nothing. */
#pragma once

#include "support/fixture.h"

#define TEST_VIN "1GNDU06D0MT100001"
#define TEST_VIN_HEX "31474E4455303644304D54313030303031"

struct hex {
    char text[1100];
};

struct hex hex_of(const uint8_t *bytes, size_t count);
struct hex hex_without_spaces(const char *text);
size_t hex_to_bytes(const char *text, uint8_t *bytes);

#define assert_hex(actual, expected)                                                               \
    assert_string_equal((actual).text, hex_without_spaces(expected).text)

/* As fixture_start, with TEST_VIN. */
struct fixture *tester_start(const char *profile);

/* Sends a request on 7E0, or a functional one on 7DF, and gathers the reply: "" for silence. */
struct hex tester_ask(struct fixture *fixture, const char *request);
struct hex tester_ask_all(struct fixture *fixture, const char *request);

#define assert_reply(fixture, request, reply) assert_hex(tester_ask(fixture, request), reply)
#define assert_functional_reply(fixture, request, reply)                                           \
    assert_hex(tester_ask_all(fixture, request), reply)

/* The diagnostic frames that the node has sent since the last call, with commas between them. */
struct hex tester_take_frames(struct fixture *fixture);

#define assert_frames(fixture, frames) assert_hex(tester_take_frames(fixture), frames)

/* Holds the input at `bad` for as long as it takes to set its code. */
void tester_provoke(struct fixture *fixture, const char *input, double bad);
