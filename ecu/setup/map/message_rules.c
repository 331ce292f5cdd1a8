#include "setup/map/message_rules.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "formats/dbc/gmlan.h"
#include "formats/hex.h"
#include "setup/map/j1939_addresses.h"
#include "setup/map/row_parts.h"
#include "setup/map/start_values.h"

struct rule_reader {
    const char *map_name;
    const struct map_rule *keys;
    struct message_rule *rule;
    struct problem *problem;
};

bool fills_whole_bytes(const struct signal_layout *layout)
{
    return layout->length_bits % 8 == 0 && layout->start_bit % 8 == (layout->big_endian ? 7 : 0);
}

bool layouts_overlap(const struct signal_layout *one, const struct signal_layout *other)
{
    uint8_t data[FRAME_FD_BYTES] = {0};

    signal_write_bits(one, data, UINT64_MAX);
    return signal_read_bits(other, data) != 0;
}

void set_plain_counter(struct protection *protection, const struct signal_layout *layout)
{
    protection->counter = *layout;
    protection->counter_step = 1;
    protection->counter_last = UINT64_MAX >> (64 - layout->length_bits);
}

void set_usual_counter(struct protection *protection, const struct dbc_signal *signal,
                       const struct scheme *scheme)
{
    const struct signal_layout *layout = &signal->layout;
    double first = round((signal->range.low - layout->offset) / layout->factor);
    double last = round((signal->range.high - layout->offset) / layout->factor);

    set_plain_counter(protection, layout);
    double highest = (double)protection->counter_last;

    if (scheme != NULL && scheme->counter_last != 0) {
        protection->counter_last = MIN(protection->counter_last, scheme->counter_last);
    } else if (first >= 0 && last <= highest && last - first > highest / 2) {
        /* A narrower range is an editor's default, such as [0|1], that nobody has corrected. */
        protection->counter_first = (uint64_t)first;
        protection->counter_last = last < highest ? (uint64_t)last : protection->counter_last;
    }
}

bool is_nibble(const struct signal_layout *layout)
{
    return layout->length_bits == 4 && signal_first_position(layout) % 4 == 0;
}

static bool fail_at_key(const struct rule_reader *reader, enum map_key key)
{
    const struct ini_entry *entry = reader->keys->given[key];

    return fail_in(reader->problem, reader->map_name, entry != NULL ? entry->line : 0);
}

/* By SIGNAL or MESSAGE.SIGNAL. Returns NULL after a problem. */
static const struct dbc_signal *find_member(const struct rule_reader *reader, enum map_key key,
                                            const char *name)
{
    const struct dbc_message *message = reader->rule->message;
    struct dbc_place place = {0};

    if (!dbc_find_signal_in(message, name, &place, reader->problem)) {
        fail_at_key(reader, key);
        return NULL;
    }
    if (place.signal->multiplexor != NULL) {
        fail(reader->problem, "%s is multiplexed; name a signal that every frame holds", name);
        fail_at_key(reader, key);
        return NULL;
    }
    return place.signal;
}

static bool read_count(const struct rule_reader *reader, enum map_key key, uint64_t highest,
                       uint64_t *count)
{
    double number = reader->keys->numbers[key];

    highest = MIN(highest, UINT32_MAX);
    if (reader->keys->given[key] == NULL) {
        return true;
    }
    if (number < 1 || number > (double)highest || number != rint(number)) {
        fail(reader->problem, "for this counter, give a whole number from 1 to %u",
             (unsigned)highest);
        return fail_at_key(reader, key);
    }
    *count = (uint64_t)number;
    return true;
}

static bool read_counter(const struct rule_reader *reader)
{
    const struct scheme *scheme = reader->keys->scheme;
    struct message_rule *rule = reader->rule;
    struct protection *protection = &rule->protection;

    rule->counter = find_member(reader, MAP_COUNTER, reader->keys->given[MAP_COUNTER]->value);
    if (rule->counter == NULL) {
        return false;
    }
    set_usual_counter(protection, rule->counter, scheme);
    if (reader->keys->given[MAP_COUNTER_LAST] != NULL) {
        protection->counter_first = 0;
    }
    return read_count(reader, MAP_COUNTER_LAST, signal_all_ones(&protection->counter),
                      &protection->counter_last) &&
           read_count(reader, MAP_COUNTER_STEP,
                      protection->counter_last - protection->counter_first,
                      &protection->counter_step);
}

static bool read_data_id_mode(const struct rule_reader *reader)
{
    struct protection *protection = &reader->rule->protection;
    enum data_id_mode mode = protection->data_id_mode = reader->keys->data_id_mode;
    bool is_profile_11 = strcmp(protection->scheme->name, "e2e-11") == 0;
    struct signal_layout nibble = protection_nibble(protection);

    if (reader->keys->given[MAP_DATA_ID_MODE] == NULL) {
        return true;
    }
    if (protection->scheme->extra != WITH_DATA_ID_FIRST) {
        fail(reader->problem, "only e2e-1 and e2e-11 have a data_id_mode; remove this line");
    } else if (is_profile_11 && (mode == DATA_ID_ALT || mode == DATA_ID_LOW)) {
        fail(reader->problem, "e2e-11 has only the modes both and nibble; write scheme = e2e-1");
    } else if (mode == DATA_ID_ALT && reader->rule->counter == NULL) {
        fail(reader->problem, "the counter picks the data ID's byte; add counter = SIGNAL");
    } else if (mode == DATA_ID_NIBBLE && (!is_nibble(&protection->counter) ||
                                          layouts_overlap(&nibble, &protection->checksum))) {
        fail(reader->problem, "the nibble shares a byte with the counter; add counter = SIGNAL, "
                              "of 4 bits in one half of a byte");
    } else if (mode == DATA_ID_NIBBLE && protection->data_ids[0] > 0xFFF) {
        fail(reader->problem, "in this mode a data ID has 12 bits; give 0 to 0xFFF");
    } else {
        return true;
    }
    return fail_at_key(reader, MAP_DATA_ID_MODE);
}

static bool read_data_ids(const struct rule_reader *reader)
{
    const struct map_rule *keys = reader->keys;
    const struct scheme *scheme = keys->scheme;
    bool is_list = scheme->extra == WITH_DATA_ID_LIST;
    size_t count = keys->data_id_count;

    if (!is_list && scheme->extra != WITH_DATA_ID_FIRST && scheme->extra != WITH_DATA_ID_LAST) {
        fail(reader->problem, "%s takes no data ID; remove this line", scheme->name);
        return count == 0 || fail_at_key(reader, MAP_DATA_ID);
    }
    if (count != 1 && !(is_list && count == DATA_IDS_MAX)) {
        fail(reader->problem, "%s needs data_id = %s, and this section gives %zu", scheme->name,
             is_list ? "one byte, or a list of 16" : "one number, like 0x123", count);
        return fail_at_key(reader, count > 0 ? MAP_DATA_ID : MAP_SCHEME);
    }
    if (count > 1 && reader->rule->counter == NULL) {
        fail(reader->problem, "the counter picks from this list; add counter = SIGNAL");
        return fail_at_key(reader, MAP_DATA_ID);
    }
    for (size_t i = 0; i < DATA_IDS_MAX; i++) {
        reader->rule->protection.data_ids[i] = keys->data_ids[i % count];
        if (is_list && keys->data_ids[i] > UINT8_MAX) {
            fail(reader->problem, "a data ID of %s is one byte; give 0 to 0xFF", scheme->name);
            return fail_at_key(reader, MAP_DATA_ID);
        }
    }
    return true;
}

static bool read_covered(const struct rule_reader *reader)
{
    const struct ini_entry *entry = reader->keys->given[MAP_COVERS];
    struct protection *protection = &reader->rule->protection;

    if ((entry != NULL) != (protection->scheme->extra == WITH_SIGNALS_ONLY)) {
        fail(reader->problem, "%s %s", protection->scheme->name,
             entry != NULL ? "covers the whole frame; remove this line"
                           : "sums chosen signals; add covers = SPEED, COUNTER, QUALITY");
        return fail_at_key(reader, entry != NULL ? MAP_COVERS : MAP_SCHEME);
    }
    g_autofree char *list = g_strdelimit(g_strdup(entry != NULL ? entry->value : ""), ",;", ' ');
    char *rest = list;

    for (char *name = next_word(&rest); name != NULL; name = next_word(&rest)) {
        const struct dbc_signal *signal = find_member(reader, MAP_COVERS, name);

        if (signal == NULL) {
            return false;
        }
        if (protection->covered_count == COVERED_SIGNALS_MAX ||
            layouts_overlap(&signal->layout, &protection->checksum)) {
            fail(reader->problem, "name up to %d signals, and not the checksum itself",
                 COVERED_SIGNALS_MAX);
            return fail_at_key(reader, MAP_COVERS);
        }
        protection->covered[protection->covered_count++] = signal->layout;
    }
    return true;
}

static bool read_checksum(const struct rule_reader *reader)
{
    const struct scheme *scheme = reader->keys->scheme;
    struct message_rule *rule = reader->rule;

    rule->checksum = find_member(reader, MAP_CHECKSUM, reader->keys->given[MAP_CHECKSUM]->value);
    if (rule->checksum == NULL) {
        return false;
    }
    const struct signal_layout *layout = &rule->checksum->layout;
    const char *name = rule->checksum->name;

    if (layout->length_bits != scheme->width_bits) {
        fail(reader->problem,
             "%s has %d bits, but a checksum of %s has %d; choose another signal or scheme", name,
             layout->length_bits, scheme->name, scheme->width_bits);
    } else if (scheme->operation == CHECKSUM_CRC && !fills_whole_bytes(layout)) {
        fail(reader->problem, "%s straddles bytes, but a CRC fills whole ones; check its start bit",
             name);
    } else if (layouts_overlap(layout, &rule->protection.counter)) {
        fail(reader->problem, "%s has bits of the counter; name two separate signals", name);
    } else {
        rule->protection.scheme = scheme;
        rule->protection.checksum = *layout;
        return read_data_ids(reader) && read_data_id_mode(reader) && read_covered(reader);
    }
    return fail_at_key(reader, MAP_CHECKSUM);
}

bool check_j1939_keys(const struct dbc_message *message, const char *map_name,
                      const struct map_rule *keys, struct problem *problem)
{
    const struct ini_entry *destination = keys->given[MAP_J1939_DESTINATION];
    const struct ini_entry *entry =
        destination != NULL ? destination : keys->given[MAP_J1939_SOURCE];

    if (entry != NULL && !message->extended) {
        return fail_at(problem, map_name, entry->line,
                       "%s has an 11-bit ID, so it is not J1939; remove this line", message->name);
    }
    return destination == NULL || j1939_has_destination(message->id) ||
           fail_at(problem, map_name, entry->line,
                   "%s has PGN %04X, which always goes to all; remove this line", message->name,
                   j1939_pgn(message->id));
}

static uint32_t length_of(const struct message_rule *rule)
{
    return rule->keys->given[MAP_LENGTH] != NULL ? (uint32_t)rule->keys->numbers[MAP_LENGTH]
                                                 : rule->message->length;
}

static bool is_frame_length(size_t length)
{
    return length_of_dlc(dlc_of_length(length)) == length;
}

static bool check_payload(const struct rule_reader *reader)
{
    size_t given = reader->keys->payload_length;

    if (reader->keys->given[MAP_PAYLOAD] == NULL || given == length_of(reader->rule)) {
        return true;
    }
    fail(reader->problem,
         "%s has %u bytes, and this payload has %zu; give them all, or write length = %zu",
         reader->rule->message->name, (unsigned)length_of(reader->rule), given, given);
    return fail_at_key(reader, MAP_PAYLOAD);
}

bool message_rule_read(const struct dbc_message *message, const struct map *map,
                       const struct map_rule *keys, struct message_rule *rule,
                       struct problem *problem)
{
    struct rule_reader reader = {map->name, keys, rule, problem};
    bool has_transport = message->j1939 || keys->given[MAP_J1939_SOURCE] != NULL ||
                         keys->given[MAP_J1939_DESTINATION] != NULL;

    *rule = (struct message_rule){.message = message, .keys = keys};
    if (!has_transport && keys->given[MAP_LENGTH] != NULL && !is_frame_length(length_of(rule))) {
        fail(problem, "no frame has the length %u; give 0 to 8, 12, 16, 20, 24, 32, 48 or 64",
             (unsigned)length_of(rule));
        return fail_at_key(&reader, MAP_LENGTH);
    }
    if (!has_transport && keys->given[MAP_FD] != NULL && keys->numbers[MAP_FD] == 0 &&
        length_of(rule) > FRAME_CLASSIC_BYTES) {
        fail(problem, "%s has %u bytes, which only CAN FD can carry; remove this line",
             message->name, (unsigned)length_of(rule));
        return fail_at_key(&reader, MAP_FD);
    }
    if (keys->numbers[MAP_BRS] != 0 && length_of(rule) <= FRAME_CLASSIC_BYTES &&
        !(keys->given[MAP_FD] != NULL ? keys->numbers[MAP_FD] != 0 : message->fd)) {
        fail(problem, "only CAN FD switches the bit rate; add fd = yes, or remove this line");
        return fail_at_key(&reader, MAP_BRS);
    }
    return check_payload(&reader) && check_j1939_keys(message, map->name, keys, problem) &&
           (keys->given[MAP_COUNTER] == NULL || read_counter(&reader)) &&
           (keys->given[MAP_CHECKSUM] == NULL || read_checksum(&reader));
}

struct message_rule message_rule_for(const GArray *rules, const struct dbc_message *message)
{
    static const struct map_rule no_keys;
    struct message_rule rule = {.keys = &no_keys};

    for (guint i = 0; i < rules->len; i++) {
        const struct dbc_message *other = g_array_index(rules, struct message_rule, i).message;

        if (other->id == message->id && other->extended == message->extended &&
            strcmp(other->name, message->name) == 0) {
            rule = g_array_index(rules, struct message_rule, i);
        }
    }
    rule.message = message;
    return rule;
}

/* J1939 has its transport for a long message. */
static bool is_fd_in_dbc(const struct dbc_message *message, bool j1939)
{
    return j1939 ? message->is_marked_fd : message->fd;
}

struct com_message describe_message(const struct dbc_set *dbcs, const struct message_rule *rule,
                                    enum transmitter transmitter, const struct map_rule *source)
{
    const struct dbc_message *message = rule->message;
    const struct map_rule *keys = rule->keys;
    struct id_filter filter = dbc_message_filter(dbcs, message);
    const struct map_rule *destination =
        source != NULL && source->given[MAP_J1939_DESTINATION] != NULL ? source : keys;
    bool j1939 = message->j1939;

    if (!j1939 && destination->given[MAP_J1939_DESTINATION] != NULL) {
        j1939 = true;
        filter.mask = j1939_pgn_mask(message->id);
    }
    source = source != NULL && source->given[MAP_J1939_SOURCE] != NULL ? source : keys;
    if (source->given[MAP_J1939_SOURCE] != NULL) {
        j1939 = true;
        filter.mask = j1939_pgn_mask(message->id);
        if (source->j1939_source >= 0) {
            filter.mask |= J1939_SOURCE_MASK;
            filter.id = (message->id & ~J1939_SOURCE_MASK) | (uint32_t)source->j1939_source;
        }
    }
    filter.mask = transmitter == SENT_BY_NODE ? FRAME_EXTENDED_ID_MAX : filter.mask;
    /* Some makers mark a whole file as CAN FD, and send classic frames. */
    bool fd = (transmitter == SENT_BY_NODE && is_fd_in_dbc(message, j1939)) ||
              (length_of(rule) > FRAME_CLASSIC_BYTES && (!j1939 || message->is_marked_fd)) ||
              keys->numbers[MAP_BRS] != 0;
    struct com_message described = {
        .name = message->name,
        .transmitter = transmitter,
        .filter = filter,
        .start = {.id = filter.id,
                  .extended = filter.extended,
                  .fd = keys->given[MAP_FD] != NULL ? keys->numbers[MAP_FD] != 0 : fd,
                  .brs = keys->given[MAP_BRS] != NULL ? keys->numbers[MAP_BRS] != 0 : message->brs,
                  .length = (uint8_t)length_of(rule)},
        .cycle_us = keys->given[MAP_CYCLE] != NULL ? keys->cycle_us : message->cycle_us,
        .cyclic_only = keys->given[MAP_ON_CHANGE] != NULL && keys->numbers[MAP_ON_CHANGE] == 0,
        .protection = intern_protection(&rule->protection),
        .dbc_id = message->id,
        .j1939 = j1939,
        .has_payload = keys->given[MAP_PAYLOAD] != NULL,
        .source_mask = (j1939 ? J1939_SOURCE_MASK : GMLAN_SOURCE_MASK) & ~filter.mask,
    };

    if (j1939 && frame_needs_transport(&described.start)) {
        described.filter.mask &= J1939_WITHOUT_PRIORITY_MASK; /* the transport has its own */
    }
    describe_destination(dbcs, message, destination, &described);
    if (keys->given[MAP_PAYLOAD] != NULL) {
        memcpy(described.start.data, keys->payload, keys->payload_length);
    } else {
        set_start_values(message, &described);
    }
    return described;
}

struct com_message describe_played_message(const struct dbc_set *dbcs,
                                           const struct message_rule *rule,
                                           enum transmitter transmitter)
{
    struct com_message described = describe_message(dbcs, rule, transmitter, NULL);

    described.is_played = true;
    described.start.fd |=
        is_fd_in_dbc(rule->message, described.j1939) && rule->keys->given[MAP_FD] == NULL;
    return described;
}

bool check_sendable(const struct dbc_message *message, const struct com_message *described,
                    struct problem *problem)
{
    if (!dbc_check_signal(message, NULL, problem)) {
        return false;
    }
    if (described->start.fd && !is_frame_length(described->start.length)) {
        return fail_at(problem, message->file_name, message->line,
                       "no frame has the length of %s; use 0 to 8, 12, 16, 20, 24, 32, 48 or 64",
                       message->name);
    }
    return described->cycle_us == 0 || described->cycle_us >= US_PER_MS ||
           fail_at(problem, message->file_name, message->line,
                   "the cycle time of %s must be at least 1 ms", message->name);
}
