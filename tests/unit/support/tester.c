#include "support/tester.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/frames.h"

struct hex hex_of(const uint8_t *bytes, size_t count)
{
    struct hex hex = {""};

    assert_true(2 * count < sizeof hex.text);
    for (size_t i = 0; i < count; i++) {
        sprintf(hex.text + 2 * i, "%02X", bytes[i]);
    }
    return hex;
}

struct hex hex_without_spaces(const char *text)
{
    struct hex hex = {""};

    for (size_t used = 0; *text != '\0'; text++) {
        if (*text != ' ') {
            assert_true(used + 1 < sizeof hex.text);
            hex.text[used++] = *text;
        }
    }
    return hex;
}

size_t hex_to_bytes(const char *text, uint8_t *bytes)
{
    struct hex hex = hex_without_spaces(text);
    size_t count = strlen(hex.text) / 2;

    for (size_t i = 0; i < count; i++) {
        char digits[] = {hex.text[2 * i], hex.text[2 * i + 1], '\0'};

        bytes[i] = (uint8_t)strtoul(digits, NULL, 16);
    }
    return count;
}

struct fixture *tester_start(const char *profile)
{
    struct fixture *fixture = fixture_start(profile);

    memcpy(fixture->setup->node.diag.vin, TEST_VIN, sizeof TEST_VIN);
    return fixture;
}

static void send_frame(struct fixture *fixture, const char *start, const uint8_t *bytes,
                       size_t count)
{
    char text[64];

    snprintf(text, sizeof text, "%s%.14s", start, hex_of(bytes, count).text);
    fixture->diag_frame_count = 0;
    fixture_receive(fixture, text);
}

static void send_request(struct fixture *fixture, const char *id, const char *request)
{
    uint8_t bytes[sizeof(struct hex) / 2];
    size_t count = hex_to_bytes(request, bytes);
    char start[32];

    if (count <= 7) {
        sprintf(start, "%s#%02zX", id, count);
        send_frame(fixture, start, bytes, count);
        return;
    }
    sprintf(start, "%s#1%03zX", id, count);
    send_frame(fixture, start, bytes, 6);
    assert_frames(fixture, "7E8#300000AAAAAAAAAA");
    for (size_t at = 6, sequence = 1; at < count; at += 7, sequence++) {
        sprintf(start, "%s#2%zX", id, sequence % 16);
        send_frame(fixture, start, bytes + at, count - at < 7 ? count - at : 7);
    }
}

static struct hex gather_reply(struct fixture *fixture)
{
    const uint8_t *first = fixture->diag_frames[0].frame.data;
    uint8_t bytes[sizeof(struct hex) / 2];

    if (fixture->diag_frame_count == 0) {
        return hex_of(first, 0);
    }
    assert_int_equal(fixture->diag_frame_count, 1);
    if (first[0] <= 7) {
        return hex_of(first + 1, first[0]);
    }
    size_t length = (first[0] - 0x10U) * 256 + first[1];

    assert_in_range(length, 8, sizeof bytes - 7);
    memcpy(bytes, first + 2, 6);
    fixture_receive(fixture, "7E0#300000");
    assert_int_equal(fixture->diag_frame_count, 1 + length / 7);
    for (size_t i = 1; i < fixture->diag_frame_count; i++) {
        assert_int_equal(fixture->diag_frames[i].frame.data[0], 0x20 + i % 16);
        memcpy(bytes + 7 * i - 1, fixture->diag_frames[i].frame.data + 1, 7);
    }
    return hex_of(bytes, length);
}

static struct hex ask(struct fixture *fixture, const char *id, const char *request)
{
    send_request(fixture, id, request);
    struct hex reply = gather_reply(fixture);

    fixture->diag_frame_count = 0;
    return reply;
}

struct hex tester_ask(struct fixture *fixture, const char *request)
{
    return ask(fixture, "7E0", request);
}

struct hex tester_ask_all(struct fixture *fixture, const char *request)
{
    return ask(fixture, "7DF", request);
}

struct hex tester_take_frames(struct fixture *fixture)
{
    struct hex all = {""};
    size_t used = 0;

    for (size_t i = 0; i < fixture->diag_frame_count; i++) {
        used += (size_t)snprintf(all.text + used, sizeof all.text - used, "%s%s", i > 0 ? "," : "",
                                 frame_to_text(&fixture->diag_frames[i].frame).text);
        assert_true(used < sizeof all.text);
    }
    fixture->diag_frame_count = 0;
    return all;
}

void tester_provoke(struct fixture *fixture, const char *input, double bad)
{
    fixture_hold(fixture, input, bad);
    fixture_wait_ms(fixture, 1100);
}
