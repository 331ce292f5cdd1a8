/* A node on a test bench, in virtual time. Inputs reach it as frames of the built-in DBC, and
 * outputs are read back from the frames that it sends. There is one bench at a time. */
#pragma once

#include "host/config/setup.h"
#include "support/unit.h"

enum {
    BENCH_DIAG_FRAMES_MAX = 1024,
};

struct timed_frame {
    int64_t time_us;
    struct frame frame;
};

struct bench {
    struct setup *setup;
    struct node node;
    int64_t now_us;
    double held[INPUT_COUNT]; /* NAN for an input that is not being sent */
    int32_t outputs[OUTPUT_COUNT];
    size_t frame_counts[OUTPUT_MESSAGES_MAX];
    struct timed_frame last_frames[OUTPUT_MESSAGES_MAX];
    struct timed_frame diag_frames[BENCH_DIAG_FRAMES_MAX]; /* a test may reset the count */
    size_t diag_frame_count;
};

/* At time zero, with nothing sent to it. `memory` may be NULL. */
struct bench *bench_launch(const struct setup_request *request, const struct fault_memory *memory);

/* Five seconds after launch: 70 degC, standing still, A/C off, the monitors running. */
struct bench *bench_start(const char *profile);

/* Sends one frame. */
void bench_send(struct bench *bench, const char *input, double value);

/* Sends it now, and again at every whole 100 ms until stopped. So that each change gets its own
 * output frame, it first waits if the node has sent an extra one in the last 10 ms. */
void bench_hold(struct bench *bench, const char *input, double value);
void bench_stop(struct bench *bench, const char *input);

/* A frame as cansend takes it: "7DF#0103". */
void bench_receive(struct bench *bench, const char *frame_text);

void bench_fault(struct bench *bench, const char *part, const char *how);
void bench_wait_us(struct bench *bench, int64_t duration_us);
void bench_wait_ms(struct bench *bench, int64_t duration_ms);

/* Key off for a second, then on for `on_ms`. */
void bench_cycle_key(struct bench *bench, int64_t on_ms);

int32_t bench_output(const struct bench *bench, const char *output);

#define assert_output(bench, output, expected)                                                     \
    assert_int_equal(bench_output(bench, output), expected)
#define assert_active_codes(bench, expected)                                                       \
    assert_int_equal((bench)->node.control.status.active_codes, expected)

/* To the millisecond. */
#define assert_change_after_ms(bench, duration_ms, output, before, after)                          \
    do {                                                                                           \
        bench_wait_ms(bench, (duration_ms)-1);                                                     \
        assert_output(bench, output, before);                                                      \
        bench_wait_ms(bench, 1);                                                                   \
        assert_output(bench, output, after);                                                       \
    } while (0)
