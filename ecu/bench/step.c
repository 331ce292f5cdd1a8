#include "bench/step.h"

#include <math.h>
#include <string.h>

#include "base/quotes.h"
#include "setup/node_fault.h"

struct step *step_new(enum step_kind kind)
{
    struct step *step = g_new0(struct step, 1);

    step->kind = kind;
    step->stimuli = g_array_new(false, true, sizeof(struct stimulus));
    step->expectations = g_array_new(false, true, sizeof(struct expectation));
    return step;
}

enum step_kind step_kind_for(const struct node_setup *node, const struct fault *fault)
{
    return fault->target == TARGET_MESSAGE &&
                   node->table.messages[fault->message].transmitter == SENT_BY_RESTBUS
               ? STEP_RESTBUS_FAULT
               : STEP_FAULT;
}

char *fault_text(const struct node_setup *node, const struct fault *fault)
{
    const char *word = node_fault_word(node, fault);
    double skew = fault->skew_degc;
    int decimals = 0;

    if (fault->misbehaviour.kind == TX_LATE) {
        return g_strdup_printf("%s %.10g ms", word,
                               (double)fault->misbehaviour.delay_us / US_PER_MS);
    }
    if (fault->misbehaviour.kind == TX_DROP) {
        return g_strdup_printf("%s %u", word, fault->misbehaviour.frames_to_drop);
    }
    if (fault->kind != FAULT_SKEW) {
        return g_strdup(word);
    }
    /* No exponent, and as many digits as it takes to read back as the same number. */
    while (decimals < 17 && round(skew * pow(10, decimals)) / pow(10, decimals) != skew) {
        decimals++;
    }
    return g_strdup_printf("%s %.*f", word, decimals, skew);
}

char *fault_line(const struct node_setup *node, const struct fault *fault)
{
    g_autofree char *name = quote(fault_target_name(node, fault));
    g_autofree char *how = fault_text(node, fault);

    return g_strdup_printf("fault %s = %s", name, how);
}

void step_free(void *step)
{
    struct step *freed = step;

    for (size_t i = 0; i < freed->expectations->len; i++) {
        g_free(expectation_at(freed, i)->text);
        g_free(expectation_at(freed, i)->path);
    }
    for (size_t i = 0; i < freed->stimuli->len; i++) {
        g_free(stimulus_at(freed, i)->path);
    }
    if (freed->query != NULL) {
        g_free(freed->query->reply_text);
    }
    g_array_unref(freed->expectations);
    g_array_unref(freed->stimuli);
    g_clear_pointer(&freed->changes, g_array_unref);
    g_free(freed->query);
    g_free(freed->message);
    g_free(freed->text);
    g_free(freed);
}

bool expectation_accepts(const struct expectation *expectation, double reading)
{
    double excess = fabs(reading - expectation->value) - expectation->tolerance;
    bool equal = (expectation->tolerance > 0 ? without_float_noise(excess) : excess) <= 0;
    enum order order = equal                          ? ORDER_EQUAL
                       : reading < expectation->value ? ORDER_BELOW
                                                      : ORDER_ABOVE;

    return !isnan(reading) && (expectation->accepted_orders & order) != 0;
}

bool step_bypasses_bus(const struct step *step)
{
    return step->kind >= STEP_FAULT;
}

struct calibration_error step_apply_to_node(const struct step *step, struct node *node,
                                            int64_t time_us)
{
    switch (step->kind) {
    case STEP_FAULT:
        node_set_fault(node, time_us, &step->fault);
        break;
    case STEP_UNPLUG:
    case STEP_PLUG:
        node_set_unplugged(node, time_us, step->fault.part, step->kind == STEP_UNPLUG);
        break;
    case STEP_JUMPER:
    case STEP_REMOVE_JUMPER:
        node_set_jumper(node, time_us, step->jumper.from, step->jumper.to,
                        step->kind == STEP_JUMPER);
        break;
    case STEP_CALIBRATE:
        return node_calibrate(node, time_us, (const void *)step->changes->data, step->changes->len);
    case STEP_HOLD:
        node_hold(node, time_us, &step->hold);
        break;
    case STEP_RESTART:
        node_restart(node, time_us, step->launch_faults);
        break;
    case STEP_HAND_TO_NODE:
        node_receive(node, time_us, &step->frame);
        break;
    default:
        node_clear_codes(node, time_us);
        break;
    }
    return (struct calibration_error){.kind = CALIBRATION_OK};
}
