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

struct bench *tester_start(const char *profile)
{
    struct bench *bench = bench_start(profile);

    memcpy(bench->setup->node.diag.vin, TEST_VIN, sizeof TEST_VIN);
    return bench;
}

static void send_frame(struct bench *bench, const char *start, const uint8_t *bytes, size_t count)
{
    char text[64];

    snprintf(text, sizeof text, "%s%.14s", start, hex_of(bytes, count).text);
    bench->diag_frame_count = 0;
    bench_receive(bench, text);
}

static void send_request(struct bench *bench, const char *id, const char *request)
{
    uint8_t bytes[sizeof(struct hex) / 2];
    size_t count = hex_to_bytes(request, bytes);
    char start[32];

    if (count <= 7) {
        sprintf(start, "%s#%02zX", id, count);
        send_frame(bench, start, bytes, count);
        return;
    }
    sprintf(start, "%s#1%03zX", id, count);
    send_frame(bench, start, bytes, 6);
    assert_frames(bench, "7E8#300000AAAAAAAAAA");
    for (size_t at = 6, sequence = 1; at < count; at += 7, sequence++) {
        sprintf(start, "%s#2%zX", id, sequence % 16);
        send_frame(bench, start, bytes + at, count - at < 7 ? count - at : 7);
    }
}

static struct hex gather_reply(struct bench *bench)
{
    const uint8_t *first = bench->diag_frames[0].frame.data;
    uint8_t bytes[sizeof(struct hex) / 2];

    if (bench->diag_frame_count == 0) {
        return hex_of(first, 0);
    }
    assert_int_equal(bench->diag_frame_count, 1);
    if (first[0] <= 7) {
        return hex_of(first + 1, first[0]);
    }
    size_t length = (first[0] - 0x10U) * 256 + first[1];

    assert_in_range(length, 8, sizeof bytes - 7);
    memcpy(bytes, first + 2, 6);
    bench_receive(bench, "7E0#300000");
    assert_int_equal(bench->diag_frame_count, 1 + length / 7);
    for (size_t i = 1; i < bench->diag_frame_count; i++) {
        assert_int_equal(bench->diag_frames[i].frame.data[0], 0x20 + i % 16);
        memcpy(bytes + 7 * i - 1, bench->diag_frames[i].frame.data + 1, 7);
    }
    return hex_of(bytes, length);
}

static struct hex ask(struct bench *bench, const char *id, const char *request)
{
    send_request(bench, id, request);
    struct hex reply = gather_reply(bench);

    bench->diag_frame_count = 0;
    return reply;
}

struct hex tester_ask(struct bench *bench, const char *request)
{
    return ask(bench, "7E0", request);
}

struct hex tester_ask_all(struct bench *bench, const char *request)
{
    return ask(bench, "7DF", request);
}

struct hex tester_take_frames(struct bench *bench)
{
    struct hex all = {""};
    size_t used = 0;

    for (size_t i = 0; i < bench->diag_frame_count; i++) {
        used += (size_t)snprintf(all.text + used, sizeof all.text - used, "%s%s", i > 0 ? "," : "",
                                 frame_to_text(&bench->diag_frames[i].frame).text);
        assert_true(used < sizeof all.text);
    }
    bench->diag_frame_count = 0;
    return all;
}

void tester_provoke(struct bench *bench, const char *input, double bad)
{
    bench_hold(bench, input, bad);
    bench_wait_ms(bench, 1100);
}
