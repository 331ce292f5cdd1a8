/* The ECU and its wiring, as a function of frames and time. It has no tick: a shell hands it
 * frames, advances it, and asks when it next has work. Each deadline is handled at its own time,
 * however late the call, and before a frame of the same time. A time in the past counts as now. */
#pragma once

#include "core/com/tx_scheduler.h"
#include "core/control/control.h"
#include "core/node/harness.h"
#include "core/node/protocol.h"
#include "core/node/sensors.h"

/* A car that is switched off goes silent. This is shorter than the shortest default timeout, so
 * the key is off before any input is lost. */
#define KEY_OFF_SILENCE_US (750 * US_PER_MS)

enum {
    NODE_OBSERVERS_MAX = 8,
};

enum delivery {
    DELIVER_NEWEST,   /* a cyclic frame: a later one with its ID makes it worthless */
    DELIVER_IN_ORDER, /* an ISO-TP frame: each one counts */
    DELIVER_IF_ROOM,  /* a DAQ sample: it must not crowd out the others */
};

/* Any callback may be NULL. None may call back into the node. */
struct node_observer {
    void *context;
    void (*sent)(void *context, int64_t time_us, const struct frame *frame, enum delivery delivery);
    void (*sampled)(void *context, int64_t time_us, enum input input, struct sample sample);
    void (*changed)(void *context, int64_t time_us, const struct status *status);
    void (*noticed)(void *context, int64_t time_us, const struct rx_notice *notice);
};

/* Shells may read all of it, `control` above all, and change none of it. */
struct node {
    const struct node_setup *setup;
    struct node_observer observers[NODE_OBSERVERS_MAX];
    uint8_t observer_count;
    bool is_heard; /* an observer takes its frames; else it makes none, and never wakes for them */
    int64_t now_us;
    int64_t deadline_us; /* when node_advance next has work */
    int64_t traffic_until_us;
    bool unpowered;                 /* the ECU, not the car */
    struct calibration_pages pages; /* a reset of the ECU leaves them as they are */
    uint32_t wired_revision;        /* of the pages, when the wiring last took them */
    struct status reported;
    struct control control;
    void *protocol_states[PROTOCOL_COUNT]; /* NULL for one that is off */
    struct rx_state rx;
    struct tx_scheduler tx;
    bool sends_input[INPUTS_MAX]; /* it passes the input on, in a message of its own */
    bool sends_inputs;
    struct sensors sensors;
    int64_t idle_since_us; /* with the key off and the fans stopped; else NEVER_US */
    bool is_asleep;        /* it sends nothing, and hears only its inputs */
    struct harness harness;
};

size_t node_storage_bytes(const struct node_setup *setup);

/* The setup and the storage, aligned as by malloc, must outlive the node. `launch` may be NULL, and
 * is not kept. Nothing is sent yet: the first deadline is time zero. */
void node_start(struct node *node, const struct node_setup *setup, void *storage,
                const struct node_launch *launch);
void node_add_observer(struct node *node, struct node_observer observer);

void node_advance(struct node *node, int64_t time_us);

/* Takes any frame from another node. */
void node_receive(struct node *node, int64_t time_us, const struct frame *frame);

/* The ECU and the wiring start again with these faults and no others, and with the profile's
 * calibrations, as a new operation cycle. The fault memory stays, and the output frames keep their
 * cycle and their counters. */
void node_restart(struct node *node, int64_t time_us, struct fault_list faults);

/* An unpowered ECU is silent and deaf, and its drivers are off. Its repair boots it, with the fault
 * memory kept and the counters at zero. A fault of a message that it does not send does nothing. */
void node_set_fault(struct node *node, int64_t time_us, const struct fault *fault);

/* Changes the working page, all or nothing, and runs on it. Switches are judged again at once, on
 * the last readings, and a running timer keeps its start. */
struct calibration_error node_calibrate(struct node *node, int64_t time_us,
                                        const struct calibration_change *changes, size_t count);

/* It takes effect with the next node_advance, so that several of one time act together. A restart
 * releases all. */
void node_hold(struct node *node, int64_t time_us, const struct hold *hold);

void node_set_unplugged(struct node *node, int64_t time_us, uint8_t part, bool unplugged);

/* As circuit_set_jumper. */
bool node_set_jumper(struct node *node, int64_t time_us, uint8_t from_net, uint8_t to_net,
                     bool fitted);

/* As a scan tool's clear, which an unpowered ECU does not hear. */
void node_clear_codes(struct node *node, int64_t time_us);
