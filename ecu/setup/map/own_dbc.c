#include "setup/map/own_dbc.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/names.h"
#include "setup/map/row_parts.h"
#include "setup/map/signal_row.h"
#include "setup/map/table_builder.h"
#include "setup/profile/rows.h"

#define OWN_DBC "fanecu.dbc"

#define DIAGNOSTICS_CYCLE_US US_PER_S

bool load_own_dbc(struct dbc_set *dbcs, struct problem *problem)
{
    return dbc_set_load_builtin(dbcs, OWN_DBC, problem);
}

bool declares_own_node(const struct dbc *dbc)
{
    bool declared = dbc_lists_node(dbc->nodes, OWN_NODE);

    for (size_t i = 0; !declared && i < dbc->message_count; i++) {
        declared = dbc_lists_node(dbc->messages[i].sender, OWN_NODE);
    }
    return declared;
}

bool is_own_output(const struct dbc_message *message)
{
    return dbc_lists_node(message->sender, OWN_NODE);
}

static bool ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name);

    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

bool is_builtin_frame(const struct dbc_message *message)
{
    return is_own_output(message) && (names_match(message->name, "FanCommand") ||
                                      names_match(message->name, "FanDiagnostics"));
}

static bool is_protection(const struct dbc_signal *signal)
{
    return ends_with(signal->name, "Counter") || ends_with(signal->name, "Crc");
}

void notice_unchecked_protection(const struct dbc_message *message)
{
    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (is_protection(signal)) {
            signal_notice((struct dbc_place){message, signal},
                          "is not checked, unless a map says so: [%s] %s = %s%s", message->name,
                          ends_with(signal->name, "Crc") ? "checksum" : "counter", signal->name,
                          ends_with(signal->name, "Crc") ? " and scheme = j1850" : "");
        }
    }
}

static bool is_received(const struct dbc_signal *signal)
{
    return dbc_lists_node(signal->receivers, OWN_NODE);
}

static bool share_an_id(const struct dbc_message *one, const struct dbc_message *other)
{
    return one != other && one->id == other->id && one->extended == other->extended;
}

/* The node cannot tell two messages with one ID apart. Another file may have a use for an ID that
 * it sends on, since a replay sends nothing: bindings_check_sent_ids guards a bus. */
static bool check_id_is_free(const struct dbc_set *dbcs, const struct dbc_message *message,
                             struct problem *problem)
{
    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *other = dbcs->messages[i];

        if (share_an_id(message, other) && (other->file_name == message->file_name ||
                                            is_own_output(message) == is_own_output(other))) {
            return fail_at(problem, message->file_name, message->line,
                           "%s has the same ID as %s at %s:%ld; give it another, or remove it",
                           message->name, other->name, other->file_name, other->line);
        }
    }
    return true;
}

/* Where a whole vehicle's file has a name twice, the one that the node receives counts. */
static void offer_input(struct dbc_place candidate, struct dbc_place *best, struct dbc_place *rival)
{
    if (best->signal == NULL || (is_received(candidate.signal) && !is_received(best->signal))) {
        *best = candidate;
        *rival = (struct dbc_place){0};
    } else if (is_received(candidate.signal) == is_received(best->signal) &&
               !dbc_are_pages(best->signal, candidate.signal)) {
        *rival = candidate;
    }
}

static void search_file(const struct dbc *dbc, const char *name, struct dbc_place *best,
                        struct dbc_place *rival)
{
    for (size_t i = 0; i < dbc->message_count; i++) {
        const struct dbc_message *message = &dbc->messages[i];

        for (size_t j = 0; j < message->signal_count; j++) {
            if (names_match(message->signals[j].name, name)) {
                offer_input((struct dbc_place){message, &message->signals[j]}, best, rival);
            }
        }
    }
}

bool find_own_input(const struct dbc_set *dbcs, const char *name, struct dbc_place *place,
                    struct problem *problem)
{
    struct dbc_place rival = {0};

    *place = rival;
    for (size_t i = 0; i < dbcs->file_count; i++) {
        if (declares_own_node(&dbcs->files[i])) {
            search_file(&dbcs->files[i], name, place, &rival);
        }
    }
    if (place->signal == NULL) {
        return true;
    }
    if (rival.signal != NULL) {
        return fail_at(problem, rival.message->file_name, rival.signal->line,
                       "%s is also defined at %s:%ld; remove one, or choose with --input %s=%s.%s",
                       name, place->message->file_name, place->signal->line, name,
                       place->message->name, place->signal->name);
    }
    return dbc_check_signal(place->message, place->signal, problem) &&
           check_id_is_free(dbcs, place->message, problem);
}

static bool is_chosen(const struct dbc_message *message, const struct dbc_place chosen[INPUTS_MAX])
{
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        if (chosen[input].message == message) {
            return true;
        }
    }
    return false;
}

static bool check_other_signal(const struct profile *profile, const struct dbc_message *message,
                               const struct dbc_signal *signal, struct problem *problem)
{
    enum input input;

    if (names_match(signal->name, output_infos[OUTPUT_FAN_LEVEL].name)) {
        return fail_at(problem, message->file_name, message->line,
                       "message %s holds %s, so its sender must be " OWN_NODE, message->name,
                       signal->name);
    }
    if (!is_received(signal) || signal->is_multiplexor || is_protection(signal)) {
        return true;
    }
    if (!dbc_check_signal(message, signal, problem)) {
        return false;
    }
    return find_input(profile, signal->name, &input, problem) ||
           fail_at(problem, message->file_name, signal->line,
                   "%s If it is not meant as one, take " OWN_NODE " off its receivers",
                   problem->text);
}

bool check_own_inputs(const struct dbc *dbc, const struct profile *profile,
                      const struct dbc_place chosen[INPUTS_MAX], const GArray *message_rules,
                      struct problem *problem)
{
    if (dbc->lost.text != NULL) {
        return fail_at(problem, dbc->file_name, dbc->lost.line,
                       "%s; correct it, or put // before it", dbc->lost.text);
    }
    for (size_t i = 0; i < dbc->message_count; i++) {
        const struct dbc_message *message = &dbc->messages[i];
        struct message_rule rule = message_rule_for(message_rules, message);

        if (is_own_output(message) || is_chosen(message, chosen)) {
            continue;
        }
        for (size_t j = 0; j < message->signal_count; j++) {
            const struct dbc_signal *signal = &message->signals[j];

            if (signal != rule.counter && signal != rule.checksum &&
                !check_other_signal(profile, message, signal, problem)) {
                return false;
            }
        }
    }
    return true;
}

/* Encoding saturates, so a signal that is too small would send wrong values without a word. */
static bool check_holds(const struct com_signal *row, const struct output_info *info,
                        const char *name, struct problem *problem)
{
    const double values[] = {0, 1, info->max};

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (!com_signal_holds(row, values[i], !is_percentage(info))) {
            return fail(problem, "%s cannot hold the value %g; give it more bits, or another scale",
                        name, values[i]);
        }
    }
    return true;
}

static bool fail_repeated(const struct dbc_signal *signal, struct problem *problem)
{
    return fail(problem, "%s repeats an earlier signal of its message; keep one", signal->name);
}

static bool add_output(struct com_message *out, const struct dbc_signal *signal,
                       struct problem *problem)
{
    struct com_signal row = {
        .has_idle = true, .layout = signal->layout, .min = -INFINITY, .max = INFINITY};
    enum output output;

    if (!find_output(signal->name, &output, problem) ||
        !check_holds(&row, &output_infos[output], signal->name, problem)) {
        return false;
    }
    row.slot = output_slot(output);
    for (size_t i = 0; i < out->signal_count; i++) {
        if (out->signals[i].slot == row.slot) {
            return fail_repeated(signal, problem);
        }
    }
    message_add_signal(out, &row);
    return true;
}

static bool add_signal(struct com_message *out, const struct dbc_signal *signal,
                       struct problem *problem)
{
    const struct signal_layout *layout = &signal->layout;
    bool is_crc = ends_with(signal->name, "Crc");
    struct protection protection = *out->protection;
    struct signal_layout *own = is_crc ? &protection.checksum : &protection.counter;

    if (!is_protection(signal)) {
        return add_output(out, signal, problem);
    }
    if (is_crc && (layout->length_bits != 8 || !fills_whole_bytes(layout))) {
        return fail(problem, "%s must fill one whole byte, like 56|8@1+", signal->name);
    }
    if (own->length_bits != 0) {
        return fail_repeated(signal, problem);
    }
    *own = *layout;
    if (is_crc) {
        protection.scheme = &schemes[0];
    } else {
        set_plain_counter(&protection, layout);
    }
    out->protection = intern_protection(&protection);
    return true;
}

/* `taken` has a one for each bit of the signals before it. */
static bool place_output(struct com_message *out, const struct dbc_signal *signal,
                         uint8_t taken[FRAME_FD_BYTES], struct problem *problem)
{
    if (!add_signal(out, signal, problem)) {
        return false;
    }
    if (signal->multiplexor != NULL) {
        return fail(problem, "%s is an output, so it cannot be multiplexed", signal->name);
    }
    if (signal_read_bits(&signal->layout, taken) != 0) {
        return fail(problem, "%s overlaps an earlier signal of its message; move one",
                    signal->name);
    }
    signal_write_bits(&signal->layout, taken, UINT64_MAX);
    return true;
}

/* A copy loses its cycle time when the ID changes on the BO_ line alone. */
static int64_t usual_cycle_us(const struct com_message *out)
{
    for (size_t i = 0; i < out->signal_count; i++) {
        if (!shows_fault_memory(&output_infos[out->signals[i].slot - SLOT_FIRST_OUTPUT])) {
            return DEFAULT_CYCLE_US;
        }
    }
    return DIAGNOSTICS_CYCLE_US;
}

bool bind_own_message(const struct dbc_set *dbcs, const struct message_rule *rule,
                      const GPtrArray *chosen, struct com_message *out, struct problem *problem)
{
    const struct dbc_message *message = rule->message;
    uint8_t taken[FRAME_FD_BYTES] = {0};
    enum output output;

    signal_write_bits(&rule->protection.counter, taken, UINT64_MAX);
    signal_write_bits(&rule->protection.checksum, taken, UINT64_MAX);
    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (signal == rule->counter || signal == rule->checksum ||
            g_ptr_array_find((GPtrArray *)chosen, signal, NULL) ||
            (chosen->len > 0 && !is_protection(signal) &&
             !find_output(signal->name, &output, problem))) {
            continue;
        }
        if (!dbc_check_signal(message, signal, problem)) {
            return false;
        }
        if (!place_output(out, signal, taken, problem)) {
            return fail_in(problem, message->file_name, signal->line);
        }
    }
    if (out->cycle_us == 0) {
        out->cycle_us = chosen->len > 0 ? DEFAULT_CYCLE_US : usual_cycle_us(out);
    }
    return check_id_is_free(dbcs, message, problem);
}
