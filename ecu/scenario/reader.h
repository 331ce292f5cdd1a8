/* What a line of steps may rely on, given the lines above it. */
#pragma once

#include "bench/bench.h"
#include "scenario/being_sent.h"
#include "scenario/keyed_value.h"

struct step_reader {
    const struct setup *setup;
    struct lineup lineup;
    bool driving;
    struct circuit_state circuit; /* never settled: it shows the jumpers */
    struct being_sent sent;
    struct calibration_pages pages;
    void *page_storage;
    struct keys keys;
    bool xcp_may_calibrate; /* so only the running node can check a change */
};

/* For a new bench, or to go on from a running one. Clearing takes all zeroes too. */
void step_reader_start(struct step_reader *reader, const struct setup *setup,
                       const struct lineup *lineup);
void step_reader_follow(struct step_reader *reader, const struct bench *bench);
void step_reader_clear(struct step_reader *reader);

/* Each fails unless the steps have that. `what` names the thing that needs it. */
bool need_own_node(const struct step_reader *reader, const char *what, struct problem *problem);
bool need_way_to_fault(const struct step_reader *reader, const struct fault *fault,
                       const char *what, struct problem *problem);
bool need_car(const struct step_reader *reader, struct problem *problem);
bool need_output(const struct step_reader *reader, enum output output, struct problem *problem);

bool take_part(const struct step_reader *reader, struct lexer *lexer, uint8_t *part);
bool take_net(const struct step_reader *reader, struct lexer *lexer, const char *stops,
              uint8_t *net);
