#include "verify/input_faults.h"

#include <math.h>

#include "setup/map/message_fault.h"

static const struct {
    const char *word;
    enum tx_fault fault;
    enum sample_quality quality;
} failures[FAILURE_KIND_COUNT] = {
    [FAILURE_LOST] = {"lost", TX_SILENT, SAMPLE_VALID},
    [FAILURE_TOO_LOW] = {"too_low", TX_HEALTHY, SAMPLE_TOO_LOW},
    [FAILURE_TOO_HIGH] = {"too_high", TX_HEALTHY, SAMPLE_TOO_HIGH},
    [FAILURE_MARKED] = {"marked", TX_HEALTHY, SAMPLE_INVALID},
    [FAILURE_BAD_CHECKSUM] = {"bad_checksum", TX_BAD_CHECKSUM, SAMPLE_VALID},
    [FAILURE_STUCK_COUNTER] = {"stuck_counter", TX_STUCK_COUNTER, SAMPLE_VALID},
    [FAILURE_SHORT] = {"short", TX_SHORT, SAMPLE_VALID},
};

const char *failure_word(enum failure failure)
{
    return failures[failure].word;
}

bool failure_move(const struct axis *axis, enum input input, enum failure failure,
                  struct move *move)
{
    *move = (struct move){input, NAN, failures[failure].fault, .settles = true};
    if (!axis_is_settable(axis)) {
        return false;
    }
    if (move->fault != TX_HEALTHY) {
        return message_can_have(axis->row.message, move->fault);
    }
    move->value = axis_bad_value(axis, failures[failure].quality);
    return !isnan(move->value);
}

bool mildest_failure_move(const struct axis *axis, enum input input, struct move *move)
{
    return failure_move(axis, input, FAILURE_TOO_LOW, move) ||
           failure_move(axis, input, FAILURE_MARKED, move) ||
           failure_move(axis, input, FAILURE_TOO_HIGH, move) ||
           failure_move(axis, input, FAILURE_LOST, move);
}

struct move *repair_input(struct experiment *experiment, const struct states *states,
                          enum input input)
{
    struct move state = experiment_input_after(experiment, input, experiment->moves->len);

    return experiment_set(experiment, input, state.fault == TX_HEALTHY ? states->rest[input] : NAN);
}

void silence_from_launch(struct experiment *experiment, enum input input)
{
    move_at(experiment, 0)->input = input;
    move_at(experiment, 0)->fault = TX_SILENT;
}
