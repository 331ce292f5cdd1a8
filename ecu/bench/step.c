#include "bench/step.h"

#include <string.h>

#include "setup/profile/faults.h"

struct step *step_new(enum step_kind kind)
{
    struct step *step = g_new0(struct step, 1);

    step->kind = kind;
    step->stimuli = g_array_new(false, true, sizeof(struct stimulus));
    step->expectations = g_array_new(false, true, sizeof(struct expectation));
    return step;
}

struct step *step_new_fault(const struct profile *profile, const struct fault *fault)
{
    const struct part *part = &profile->circuit.parts[fault->part];
    const char *quote = strchr(part->name, '"') == NULL ? "\"" : "";
    struct step *step = step_new(STEP_FAULT);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "fault %s%s%s = %s", quote, part->name, quote,
                    fault_word(part->kind, fault->kind));
    if (fault->kind == FAULT_SKEW) {
        /* Every digit, and no exponent, so that it reads back as the same number. */
        g_string_append_printf(text, " %.*f", fault->skew_degc == (int)fault->skew_degc ? 0 : 17,
                               fault->skew_degc);
    }
    step->fault = *fault;
    step->text = g_string_free(text, false);
    return step;
}

void step_free(void *step)
{
    struct step *freed = step;

    for (size_t i = 0; i < freed->expectations->len; i++) {
        g_free(expectation_at(freed, i)->text);
    }
    if (freed->query != NULL) {
        g_free(freed->query->reply_text);
    }
    g_array_unref(freed->expectations);
    g_array_unref(freed->stimuli);
    g_free(freed->query);
    g_free(freed->text);
    g_free(freed);
}

bool expectation_accepts(const struct expectation *expectation, double reading)
{
    enum order order = reading < expectation->value   ? ORDER_BELOW
                       : reading > expectation->value ? ORDER_ABOVE
                                                      : ORDER_EQUAL;

    return (expectation->accepted_orders & order) != 0;
}

bool step_bypasses_bus(const struct step *step)
{
    return step->kind == STEP_FAULT || step->kind == STEP_UNPLUG || step->kind == STEP_PLUG;
}

void step_apply_to_node(const struct step *step, struct node *node, int64_t time_us)
{
    if (step->kind == STEP_FAULT) {
        node_set_fault(node, time_us, &step->fault);
    } else {
        node_set_unplugged(node, time_us, step->fault.part, step->kind == STEP_UNPLUG);
    }
}
