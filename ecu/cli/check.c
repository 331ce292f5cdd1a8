#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"
#include "formats/dbc/gmlan.h"
#include "options/log_options.h"
#include "options/shared_options.h"
#include "setup/bus_load.h"
#include "setup/map/input_signal.h"
#include "setup/map/notices.h"
#include "setup/map/own_dbc.h"
#include "setup/map/whole_messages.h"
#include "setup/profile/faults.h"
#include "setup/settings.h"
#include "views/drafted_map.h"
#include "views/signal_guesses.h"

static const struct cli_option option_bitrate = {
    "--bitrate", "N", "give the bus load at this many bits a second", false};

static const struct cli_option option_without = {
    "--without", "LOG2", "draft the messages that this log, with the ECU unplugged, lacks", false};

struct listing {
    const struct setup *setup;
    bool as_json;
    double bits_per_s; /* 0 unless it is given */
};

struct id_text {
    char text[32];
};

static struct id_text id_text(struct id_filter filter)
{
    uint32_t pgn = (filter.id & j1939_pgn_mask(filter.id)) >> 8;
    struct id_text out;

    if (filter.mask == FRAME_EXTENDED_ID_MAX) {
        snprintf(out.text, sizeof out.text, "%0*" PRIX32, filter.extended ? 8 : 3, filter.id);
    } else if (filter.mask == GMLAN_PARAMETER_MASK) {
        snprintf(out.text, sizeof out.text, "%08" PRIX32 " from any source", filter.id);
    } else if ((filter.mask & J1939_SOURCE_MASK) != 0) {
        snprintf(out.text, sizeof out.text, "PGN %04" PRIX32 " from %02" PRIX32, pgn,
                 filter.id & J1939_SOURCE_MASK);
    } else {
        snprintf(out.text, sizeof out.text, "PGN %04" PRIX32, pgn);
    }
    if (filter.has_destination) {
        size_t used = strlen(out.text);

        snprintf(out.text + used, sizeof out.text - used, " to %02X", j1939_destination(filter.id));
    }
    return out;
}

static void heading(const struct listing *listing, const char *text)
{
    if (!listing->as_json) {
        printf("\n%s\n", text);
    }
}

static void list_profile(const struct listing *listing)
{
    const struct vehicle *vehicle = &listing->setup->vehicle;

    if (listing->as_json) {
        print_json_line(stdout,
                        json_pack("{sssoso}", "type", "profile", "name", json_text(vehicle->name),
                                  "title", json_text(vehicle->title)));
    } else {
        printf_for_terminal(stdout, "Profile %s: %s\n", vehicle->name, vehicle->title);
    }
}

static json_t *input_as_json(const struct node_setup *node, enum input input, const char *from)
{
    const struct feed *feed = &node->feeds[input];
    json_t *object = json_pack(
        "{sssssoso}", "type", "input", "name", node->profile.inputs[input].name, "source",
        feed->source == SOURCE_NONE ? json_null() : json_text(from), "timeout_s",
        feed->timeout_us == NEVER_US ? json_null() : json_real(in_seconds(feed->timeout_us)));

    if (feed->source == SOURCE_SIGNAL) {
        struct id_filter filter = input_row(&node->table, input).message->filter;

        json_object_update_new(object,
                               json_pack("{sIsIsb}", "id", (json_int_t)filter.id, "mask",
                                         (json_int_t)filter.mask, "extended", filter.extended));
    }
    return object;
}

static void list_input(const struct listing *listing, enum input input)
{
    const struct node_setup *node = &listing->setup->node;
    const struct feed *feed = &node->feeds[input];
    const struct com_message *message = input_row(&node->table, input).message;
    const char *name = node->profile.inputs[input].name;
    const char *from = listing->setup->bindings.input_names[input];

    if (listing->as_json) {
        print_json_line(stdout, input_as_json(node, input, from));
    } else if (message == NULL) {
        printf("  %-16s %s\n", name, feed->source == SOURCE_NONE ? "not bound" : from);
    } else if (feed->timeout_us == NEVER_US) {
        printf_for_terminal(stdout, "  %-16s %-42s %-9s no timeout\n", name, from,
                            id_text(message->filter).text);
    } else {
        printf_for_terminal(stdout, "  %-16s %-42s %-9s timeout %g s\n", name, from,
                            id_text(message->filter).text, in_seconds(feed->timeout_us));
    }
}

/* fanecu.dbc's states are the node's own, so there is nothing to learn from them. */
static void list_values(const struct listing *listing, enum input input)
{
    const struct setup *setup = listing->setup;
    const struct input_info *info = &setup->node.profile.inputs[input];
    const struct dbc_signal *signal = setup->bindings.input_places[input].signal;

    if (signal == NULL ||
        (info->quantity == QUANTITY_STATE && dbc_lists_node(signal->receivers, OWN_NODE))) {
        return;
    }
    for (size_t i = 0; i < signal->value_count; i++) {
        struct described_value entry =
            describe_value(signal, i, &setup->bindings.map.rules[input], info,
                           input_row(&setup->node.table, input).signal);
        g_autofree char *value = g_strdup_printf("%g %s", entry.value, unit_symbol(info->quantity));

        if (listing->as_json) {
            print_json_line(
                stdout, json_pack("{sssssfsosssosb}", "type", "value", "name", info->name, "raw",
                                  CLAMP(entry.raw, -DBL_MAX, DBL_MAX), "description",
                                  json_text(entry.description), "taken_as", entry.verdict, "value",
                                  isnan(entry.value) ? json_null() : json_real(entry.value),
                                  "unsure", entry.unsure));
        } else {
            printf_for_terminal(
                stdout, "  %-16s   %.15g \"%s\": %s%s\n", "", entry.raw, entry.description,
                isnan(entry.value) ? entry.verdict : g_strchomp(value),
                entry.unsure
                    ? " (cannot judge these words; a map's not_available or available settles it)"
                    : "");
        }
    }
}

static void list_outputs(const struct listing *listing)
{
    const GArray *outputs = listing->setup->bindings.outputs;

    if (outputs->len > 0) {
        heading(listing, "Outputs:");
    }
    for (guint i = 0; i < outputs->len; i++) {
        const struct output_binding *output = &g_array_index(outputs, struct output_binding, i);

        if (listing->as_json) {
            print_json_line(stdout,
                            json_pack("{sssoso}", "type", "output", "name", json_text(output->name),
                                      "source", json_text(output->source)));
        } else {
            printf_for_terminal(stdout, "  %-42s %s\n", output->name, output->source);
        }
    }
}

static void list_protection(const struct listing *listing)
{
    const GArray *rules = listing->setup->bindings.message_rules;
    size_t count = 0;

    for (guint i = 0; i < rules->len; i++) {
        const struct message_rule *rule = &g_array_index(rules, struct message_rule, i);
        const char *counter = rule->counter != NULL ? rule->counter->name : NULL;
        const char *checksum = rule->checksum != NULL ? rule->checksum->name : NULL;
        const char *scheme = checksum != NULL ? rule->protection.scheme->name : NULL;

        if (!is_protected(&rule->protection)) {
            continue;
        }
        if (count++ == 0) {
            heading(listing, "Counters and checksums:");
        }
        if (listing->as_json) {
            print_json_line(stdout, json_pack("{sssoss?ss?ss?}", "type", "protection", "name",
                                              json_text(rule->message->name), "counter", counter,
                                              "checksum", checksum, "scheme", scheme));
        } else {
            printf_for_terminal(stdout, "  %-26s counter %s, checksum %s", rule->message->name,
                                counter != NULL ? counter : "none",
                                checksum != NULL ? checksum : "none");
            printf(scheme != NULL ? " (%s)\n" : "\n", scheme);
        }
    }
}

/* A cycle of 0 is for a reply. */
static void list_sent(const struct listing *listing, const char *name, struct id_filter id,
                      int64_t cycle_us)
{
    if (listing->as_json) {
        print_json_line(stdout,
                        json_pack("{sssosIsbso}", "type", "sent", "name", json_text(name), "id",
                                  (json_int_t)id.id, "extended", id.extended, "cycle_s",
                                  cycle_us > 0 ? json_real(in_seconds(cycle_us)) : json_null()));
    } else if (cycle_us > 0) {
        printf_for_terminal(stdout, "  %-9s %s, every %g ms\n", id_text(id).text, name,
                            in_seconds(cycle_us) * 1000);
    } else {
        printf("  %-9s %s\n", id_text(id).text, name);
    }
}

static struct id_filter j1939_id_of(const struct node_setup *node, uint32_t pgn)
{
    struct group group = {pgn, J1939_USUAL_PRIORITY, node->j1939.address, J1939_GLOBAL_ADDRESS,
                          PAYLOAD(0)};

    return id_filter_exact(frame_of_group(&group).id, true);
}

static void list_sent_ids(const struct listing *listing)
{
    const struct node_setup *node = &listing->setup->node;

    heading(listing, "IDs that the node sends:");
    for (size_t i = 0; i < node->table.message_count; i++) {
        const struct com_message *message = &node->table.messages[i];

        if (message->transmitter == SENT_BY_NODE) {
            list_sent(listing, message->name, message->filter, message->cycle_us);
        }
    }
    for (size_t i = 0; node->diag.enabled && i < ADDRESSING_COUNT; i++) {
        list_sent(listing, "diagnostic replies",
                  id_filter_exact(node->diag.ids[i].reply, i == ADDRESSING_29_BIT), 0);
    }
    if (node->xcp.enabled) {
        list_sent(listing, "XCP replies and DAQ", xcp_id_filter(node->xcp.reply_id), 0);
    }
    if (node->j1939.enabled) {
        list_sent(listing, "J1939 address claim", j1939_id_of(node, PGN_ADDRESS_CLAIM), 0);
        list_sent(listing, "J1939 DM1", j1939_id_of(node, PGN_DM1), DM1_PERIOD_US);
    }
}

static void list_left_out(const struct listing *listing)
{
    g_autoptr(GPtrArray) messages =
        messages_without_cycle(&listing->setup->bindings, &listing->setup->node);

    if (messages->len > 0) {
        heading(listing, "Left out for want of a cycle (in a map: [MESSAGE] cycle = 100 ms):");
    }
    for (guint i = 0; i < messages->len; i++) {
        const struct dbc_message *message = messages->pdata[i];

        if (listing->as_json) {
            print_json_line(stdout,
                            json_pack("{sssosIsb}", "type", "left_out", "name",
                                      json_text(message->name), "id", (json_int_t)message->id,
                                      "extended", message->extended));
        } else {
            printf_for_terminal(stdout, "  %-9s %s\n",
                                id_text(id_filter_exact(message->id, message->extended)).text,
                                message->name);
        }
    }
}

static void list_bus_load(const struct listing *listing)
{
    struct bus_load load = bus_load_of(&listing->setup->node.table, listing->bits_per_s);

    if (listing->as_json) {
        print_json_line(stdout, json_pack("{sssfsfsfsf}", "type", "bus_load", "bitrate",
                                          listing->bits_per_s, "frames_per_s", load.frames_per_s,
                                          "min_percent", load.least_percent, "max_percent",
                                          load.most_percent));
    } else {
        printf("\nBus load at %.0f bit/s: %.1f %% to %.1f %% with stuff bits, from %.1f frames a "
               "second\n%s",
               listing->bits_per_s, load.least_percent, load.most_percent, load.frames_per_s,
               load.has_fd ? "  The data of CAN FD frames is counted at that rate too.\n" : "");
    }
    if (load.most_percent > 100) {
        tell_user("warning: these frames %s not fit on a bus of %.0f bit/s; lengthen some cycles, "
                  "or leave messages out with send = no",
                  load.least_percent > 100 ? "do" : "may", listing->bits_per_s);
    }
}

static void list_sending(const struct listing *listing)
{
    list_sent_ids(listing);
    list_left_out(listing);
    if (listing->bits_per_s > 0) {
        list_bus_load(listing);
    }
}

static void list_settings(const struct listing *listing)
{
    heading(listing, "Settings (--set KEY=VALUE):");
    for (size_t i = 0; i < listing->setup->settings.count; i++) {
        const struct setting *setting = &listing->setup->settings.items[i];
        bool has_provenance = setting->provenance[0] != '\0';

        if (listing->as_json) {
            print_json_line(stdout,
                            json_pack("{sssososs?}", "type", "setting", "key",
                                      json_text(setting->key), "value", json_text(setting->value),
                                      "provenance", has_provenance ? setting->provenance : NULL));
        } else {
            printf_for_terminal(stdout, "  %-28s %-*s%s\n", setting->key, has_provenance ? 18 : 0,
                                setting->value, setting->provenance);
        }
    }
}

static void list_part(const struct listing *listing, const struct part *part)
{
    struct text_list faults = fault_words(part->kind);

    if (listing->as_json) {
        json_t *object = json_pack("{ss}", "type", "part");

        json_object_update_new(object, part_json(part));
        print_json_line(stdout, object);
        return;
    }
    printf_for_terminal(stdout, "  %-42s %-9s", part->name, part_kind_word(part->kind));
    for (size_t i = 0; i < faults.count; i++) {
        printf("%s%s", i > 0 ? ", " : "", faults.items[i]);
    }
    puts(part->assumed ? " (an assumed part)" : "");
}

static void list_circuit(const struct listing *listing)
{
    const struct circuit *circuit = &listing->setup->node.profile.circuit;

    heading(listing, "Parts (--fault PART=FAULT):");
    for (size_t i = 0; i < circuit->part_count; i++) {
        list_part(listing, &circuit->parts[i]);
    }
    heading(listing, "Nets (for a scenario's meter):");
    for (size_t i = 0; i < circuit->net_count; i++) {
        if (listing->as_json) {
            print_json_line(stdout, json_pack("{ssso}", "type", "net", "name",
                                              json_text(circuit->net_names[i])));
        } else {
            printf_for_terminal(stdout, "  %s\n", circuit->net_names[i]);
        }
    }
}

static void list_everything(const struct listing *listing)
{
    struct problem clash;

    list_profile(listing);
    heading(listing, "Inputs:");
    for (enum input input = 0; input < listing->setup->node.profile.input_count; input++) {
        list_input(listing, input);
        list_values(listing, input);
    }
    list_outputs(listing);
    list_protection(listing);
    list_sending(listing);
    list_settings(listing);
    list_circuit(listing);
    fflush(stdout);
    notice_unused_protection(&listing->setup->bindings, &listing->setup->node);
    tell_of_own_sensors(&listing->setup->bindings, &listing->setup->node);
    if (!bindings_check_sent_ids(&listing->setup->bindings, &listing->setup->node, &clash)) {
        tell_user("warning: this suits replay, but run would refuse it: %s", clash.text);
    }
}

/* The log comes first, since the inputs of a table are its columns. */
static bool draft(const struct arguments *arguments, struct setup_request *request,
                  struct problem *problem)
{
    struct log_request log;
    struct log_reader *reader =
        log_request_from(arguments, &log, problem) ? log_open(&log, problem) : NULL;

    request->binding.from_table = reader != NULL && log_is_table(reader);

    struct setup *setup = reader != NULL ? setup_load(request, problem) : NULL;
    bool done = setup != NULL && print_drafted_map(setup, &request->binding, &log, reader,
                                                   option_value(arguments, &option_without),
                                                   option_given(arguments, &option_json), problem);

    g_clear_pointer(&setup, setup_free);
    log_close(reader);
    return done;
}

static enum exit_status check(const struct arguments *arguments, struct problem *problem)
{
    struct setup_request request = setup_request_from(arguments);
    const char *bitrate = option_value(arguments, &option_bitrate);
    const char *without = option_value(arguments, &option_without);
    double bits_per_s = 0;

    if (bitrate != NULL && !parse_bitrate(bitrate, &bits_per_s, problem)) {
        return exit_status_of(fail_in(problem, option_bitrate.name, 0), problem);
    }
    if (without != NULL && operands(arguments).count == 0) {
        fail(problem, "--without needs a log of the whole car too: fanecu check --dbc FILE LOG "
                      "--without LOG2");
        return EXIT_BAD_INPUT;
    }
    if (without != NULL) {
        request.binding.nodes.count = 0; /* the logs say whose each message is */
    }
    request.binding.may_lack_coolant = true;
    request.binding.is_for_draft = operands(arguments).count > 0;
    if (operands(arguments).count > 0) {
        return exit_status_of(draft(arguments, &request, problem), problem);
    }
    struct setup *setup = setup_load(&request, problem);

    if (setup == NULL) {
        return exit_status_of(false, problem);
    }
    struct listing listing = {setup, option_given(arguments, &option_json), bits_per_s};
    bool bound = setup->node.feeds[INPUT_COOLANT_TEMP].source != SOURCE_NONE;

    if (bound) {
        list_everything(&listing);
    } else {
        print_guesses(setup, &request.binding, listing.as_json);
        if (setup->bindings.senders.ecu != NULL) {
            list_sending(&listing);
        }
        fail(problem, "nothing feeds CoolantTemp yet; add --input CoolantTemp=MESSAGE.SIGNAL, or "
                      "--map");
    }
    setup_free(setup);
    return exit_status_of(bound, problem);
}

const struct command command_check = {
    .name = "check",
    .operand = "[LOG]",
    .summary = "Load everything, and show the inputs, IDs, settings and parts",
    .details =
        "With your own DBC file and no binding, it lists the likely signals instead, and\n"
        "prints the options to paste. With a LOG, it ranks them by what the log shows,\n"
        "tries the counter and checksum schemes, and prints a whole map to save. With\n"
        "--node or --without, that map sends all of the ECU's messages as the log has them.\n",
    .examples = "  fanecu check --profile my-car.ini\n"
                "  fanecu check --dbc car.dbc\n"
                "  fanecu check --dbc car.dbc drive.log > car.ini\n"
                "  fanecu check trip.csv > trip.ini\n"
                "  fanecu check --dbc car.dbc --node ECM drive.log > ecm.ini\n"
                "  fanecu check --dbc car.dbc --input CoolantTemp=Engine.Ect\n",
    .options = (const struct cli_option *const[]){&option_bitrate, &option_without, LOG_OPTIONS,
                                                  TABLE_OPTIONS, NULL},
    .builds_node = true,
    .run = check,
};
