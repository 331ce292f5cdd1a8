/* Reads the conditions that a scenario expects. */
#pragma once

#include "bench/step.h"
#include "scenario/lexer.h"
#include "setup/setup.h"

/* What a line may rely on, given the lines above it. */
struct step_reader {
    const struct setup *setup;
    bool on_bus;
    bool driving;
    struct circuit_state circuit; /* never settled: it shows the jumpers */
    struct tx_scheduler restbus;  /* never polled: it shows what is being sent */
};

/* One or more, joined by "and". */
bool read_conditions(const struct step_reader *reader, struct lexer *lexer, struct step *step);

bool take_part(const struct step_reader *reader, struct lexer *lexer, uint8_t *part);
bool take_net(const struct step_reader *reader, struct lexer *lexer, const char *stops,
              uint8_t *net);

/* Each fails unless the scenario has that. `what` names the thing that needs it. */
bool need_own_node(const struct step_reader *reader, const char *what, struct problem *problem);
bool need_car(const struct step_reader *reader, struct problem *problem);
bool need_output(const struct step_reader *reader, enum output output, struct problem *problem);

/* The index of an output message, or their count if none has the signal. */
size_t message_carrying(const struct message_table *table, enum output output);
