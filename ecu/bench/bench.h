/* The bench: a list of members on one clock and one bus. The restbus, the car and a scan tool are
 * always on it; our node, users' programs and a real bus may be. Without our node, the ECU is a
 * DUT. Without a real bus to hold it back, the clock jumps from one deadline to the next.
 * What a user does to it is a step, and it judges nothing. */
#pragma once

#include "bench/bus_monitor.h"
#include "bench/drive.h"
#include "bench/lineup.h"
#include "bench/long_groups.h"
#include "bench/member.h"
#include "bench/port.h"
#include "bench/restbus.h"
#include "bench/scan_tool/code_list.h"
#include "bench/scan_tool/code_protocol.h"
#include "bench/scan_tool/j1939_tester.h"
#include "bench/scan_tool/tester.h"

/* Any callback may be NULL. None may call back into the bench. */
struct bench_observer {
    void *context;
    /* Each frame on the bench. It is `sent` unless it came in on a real bus. */
    void (*frame)(void *context, int64_t time_us, const struct frame *frame, bool sent);
    void (*acting)(void *context, int64_t time_us, const struct step *step);
    void (*car_moved)(void *context, int64_t time_us);
    /* The ECU's frames, or its list of codes, show something else. */
    snapshot_change *changed;
    /* A line from one of the programs. */
    void (*printed)(void *context, int64_t time_us, const char *program, const char *text);
};

/* What makes the rest of a run worthless, such as a program's crash. */
struct halt {
    char *cause; /* NULL while there is none */
    int64_t time_us;
};

enum {
    BENCH_MEMBERS_MAX = 7,
};

/* Others may read all of it. */
struct bench {
    const struct setup *setup;
    struct node *node;                          /* NULL for a DUT */
    struct calibration_error calibration_error; /* of the last step that reached into it */
    struct port *port;                          /* NULL in virtual time */
    int64_t now_us; /* how far it has worked, which may trail the port's clock */
    GArray *observers;
    const struct member *members[BENCH_MEMBERS_MAX]; /* in the order of their turns */
    size_t member_count;
    struct lineup lineup;
    struct programs *programs; /* NULL if the lineup has none */
    bool program_unpowered;    /* the ECU's */
    struct halt halt;

    struct restbus restbus;
    struct long_groups long_groups;
    struct car car;
    int64_t car_due_us;       /* its next step; NEVER_US until it is driven */
    unsigned withheld_inputs; /* one bit for each that a step has taken from the car */
    struct drive *script;     /* if set, it works the car's controls */

    struct bus_monitor monitor;
    GArray *unseen; /* of struct queued_frame: those that the monitor has yet to see */
    size_t next_unseen;
    struct tester tester;
    struct j1939_tester j1939_tester;
    struct group_listener group_listener;
    struct code_reader code_reader;
    bool dut_took_clear; /* the last that a step has asked for */
};

/* The node and the port are at time zero, and outlive the bench, which must not move. */
void bench_start(struct bench *bench, const struct setup *setup, struct node *node,
                 struct port *port);
void bench_free(struct bench *bench);

/* Before the first turn, for a bench with more on it than bench_start was given: starts the
 * lineup's programs. Unseating ends them, and returns false if one could not work on the bench. */
bool bench_seat(struct bench *bench, const struct lineup *lineup, struct problem *problem);
bool bench_unseat(struct bench *bench, struct problem *problem);

static inline bool bench_is_halted(const struct bench *bench)
{
    return bench->halt.cause != NULL;
}

/* Calls one callback of each observer that has it. */
#define BENCH_NOTIFY(bench, callback, ...)                                                         \
    for (size_t each = 0; each < (bench)->observers->len; each++) {                                \
        const struct bench_observer *observer =                                                    \
            &g_array_index((bench)->observers, struct bench_observer, each);                       \
                                                                                                   \
        if (observer->callback != NULL) {                                                          \
            observer->callback(observer->context, __VA_ARGS__);                                    \
        }                                                                                          \
    }

void bench_add_observer(struct bench *bench, struct bench_observer observer);
void bench_remove_observer(struct bench *bench, const void *context);

/* When it next has work, unless a frame comes first. */
int64_t bench_deadline_us(const struct bench *bench);

/* Lets one thing happen, and may sleep for it. Returns false once nothing more can, up to and
 * including `until_us`, and always once it is halted. At any one time our node goes first, then the
 * others in their order. */
bool bench_turn(struct bench *bench, int64_t until_us);
void bench_run_until(struct bench *bench, int64_t until_us);

/* Brings it up to the present without sleeping, so a watcher in the port's loop may call it. */
void bench_catch_up(struct bench *bench);

/* The one door, for a bench that has caught up. A key cycle and a request take their time; a ramp
 * only begins. What has changed goes out with the next turn. */
void bench_act(struct bench *bench, const struct step *step);

/* Its values go to their goals if it has `arrived`, and else stay where they are. */
void bench_end_ramp(struct bench *bench, const struct step *ramp, bool arrived);

/* Starts the car, with `script` at its controls. The script must outlive the bench. */
void bench_start_script(struct bench *bench, struct drive *script, bool loops);

/* Hands the car's values to the restbus: with tx_update on their cycle, with tx_set at once. */
void bench_feed_restbus(struct bench *bench,
                        void (*hand_over)(struct tx_scheduler *, size_t, double, int64_t));

/* Hands a frame to the observers, the monitor and the other members. */
void bench_transmit(struct bench *bench, const struct transmission *sent);

/* The same for a frame of the bench's own, now. */
void bench_send(struct bench *bench, const struct frame *frame, enum delivery delivery);

/* Runs one whole diagnostic exchange, and leaves its result in bench->tester. */
void bench_ask(struct bench *bench, struct question question);

/* Has the scan tool ask a DUT for its codes, over and over from then on; NEVER_US stops it. */
void bench_read_codes(struct bench *bench, int64_t from_us);

/* By UDS, or by whichever protocol the DUT has in its place. Returns whether it has agreed. */
bool bench_clear_dut_codes(struct bench *bench);
