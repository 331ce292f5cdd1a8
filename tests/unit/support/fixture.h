/* A node on a test bench, in virtual time. Inputs reach it as frames of the built-in DBC, and
 * outputs are read back from the frames that it sends. There is one bench at a time. */
#pragma once

#include "setup/setup.h"
#include "support/unit.h"

enum {
    FIXTURE_DIAG_FRAMES_MAX = 1024,
};

struct timed_frame {
    int64_t time_us;
    struct frame frame;
};

struct fixture {
    struct setup *setup;
    struct node node;
    int64_t now_us;
    double held[INPUTS_MAX]; /* NAN for an input that is not being sent */
    int32_t outputs[OUTPUTS_MAX];
    size_t frame_counts[2];
    struct timed_frame last_frames[2];
    struct timed_frame diag_frames[FIXTURE_DIAG_FRAMES_MAX]; /* a test may reset the count */
    size_t diag_frame_count;
};

/* At time zero, with nothing sent to it. `memory` may be NULL. */
struct fixture *fixture_launch(const struct setup_request *request,
                               const struct fault_memory *memory);

#define PROJECT_CAR "examples/project-car.ini"

/* Saves a profile's text, and returns the file's name. It lasts until the next call. */
const char *fixture_profile(const char *text);

/* Five seconds after launch: 70 degC, standing still, A/C off, a profile's own inputs at their
 * values until seen, the monitors running. */
struct fixture *fixture_start(const char *profile);

/* Sends one frame. */
void fixture_send(struct fixture *fixture, const char *input, double value);

/* Sends it now, and again at every whole 100 ms until stopped. So that each change gets its own
 * output frame, it first waits if the node has sent an extra one in the last 10 ms. */
void fixture_hold(struct fixture *fixture, const char *input, double value);
void fixture_stop(struct fixture *fixture, const char *input);

/* A frame as cansend takes it: "7DF#0103". */
void fixture_receive(struct fixture *fixture, const char *frame_text);

void fixture_fault(struct fixture *fixture, const char *part, const char *how);
void fixture_wait_us(struct fixture *fixture, int64_t duration_us);
void fixture_wait_ms(struct fixture *fixture, int64_t duration_ms);

/* Key off for a second, then on for `on_ms`. */
void fixture_cycle_key(struct fixture *fixture, int64_t on_ms);

int32_t fixture_output(const struct fixture *fixture, const char *output);

#define assert_output(fixture, output, expected)                                                   \
    assert_int_equal(fixture_output(fixture, output), expected)
#define assert_active_codes(fixture, expected)                                                     \
    assert_int_equal((fixture)->node.control.status.active_codes, expected)

/* To the millisecond. */
#define assert_change_after_ms(fixture, duration_ms, output, before, after)                        \
    do {                                                                                           \
        fixture_wait_ms(fixture, (duration_ms)-1);                                                 \
        assert_output(fixture, output, before);                                                    \
        fixture_wait_ms(fixture, 1);                                                               \
        assert_output(fixture, output, after);                                                     \
    } while (0)
