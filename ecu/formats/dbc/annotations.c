#include "formats/dbc/annotations.h"

#include <math.h>
#include <string.h>

#include "formats/dbc/notes.h"

#define CYCLE_MAX_MS 86400000.0

enum {
    FORMATS_MAX = 32,
    SENDERS_BYTES_MAX = 1024,
    REPEATS_MAX = 16, /* keeps a file that is all repeats from taking quadratic time */
};

/* What a statement can refer to, by an ID and a name in any letter case. */
struct target {
    uint32_t id;
    bool extended;
    struct span name;
    struct dbc_message *message;
    struct dbc_signal *signal;   /* NULL, with an empty name, for the message itself */
    const struct target *repeat; /* the next of the same ID and name, or NULL */
    int repeat_count;
};

struct annotator {
    struct dbc *dbc;
    GHashTable *targets;
    struct span formats[FORMATS_MAX]; /* the names of VFrameFormat's numbers */
    struct span default_format;
    struct span protocol;
    int64_t default_cycle_us;
    bool default_brs;
    struct exact_number default_start_raw;
};

typedef void annotate(struct annotator *annotator, const struct target *target,
                      struct statement *statement);

static guint hash_target(gconstpointer key)
{
    const struct target *target = key;
    guint hash = target->id * 2654435761U;

    for (size_t i = 0; i < target->name.length; i++) {
        hash = hash * 33 + ((guchar)target->name.start[i] | 0x20U);
    }
    return hash;
}

static gboolean targets_equal(gconstpointer left, gconstpointer right)
{
    const struct target *a = left;
    const struct target *b = right;

    return a->id == b->id && a->extended == b->extended && a->name.length == b->name.length &&
           strncasecmp(a->name.start, b->name.start, a->name.length) == 0;
}

static void add_target(GHashTable *targets, struct target *target, struct dbc_message *message,
                       struct dbc_signal *signal)
{
    *target =
        (struct target){message->id, message->extended, span_of(signal != NULL ? signal->name : ""),
                        .message = message, .signal = signal};
    target->repeat = g_hash_table_lookup(targets, target);
    target->repeat_count = target->repeat != NULL ? target->repeat->repeat_count + 1 : 0;
    if (target->repeat_count < REPEATS_MAX) {
        g_hash_table_add(targets, target);
    }
}

/* Reads the ID and, for a signal, the name; then runs `apply` on whatever they refer to. */
static void annotate_targets(struct annotator *annotator, struct statement *statement,
                             bool of_signal, annotate *apply)
{
    uint64_t number = 0;
    struct target wanted = {.name = span_of("")};

    if (!dbc_take_whole(statement, &number) ||
        (of_signal && !dbc_take_name(statement, &wanted.name))) {
        note_skipped(annotator->dbc, statement->line, "cannot read what this line refers to");
        return;
    }
    wanted.extended = split_id(number, &wanted.id);
    const struct target *target = g_hash_table_lookup(annotator->targets, &wanted);

    if (target == NULL) {
        note_skipped(annotator->dbc, statement->line,
                     of_signal ? "no message with this line's ID has a signal of its name"
                               : "no message has this line's ID");
    }
    for (; target != NULL; target = target->repeat) {
        struct statement rest = *statement;

        apply(annotator, target, &rest);
    }
}

static bool take_exact_number(struct statement *statement, struct exact_number *number)
{
    const char *text = statement->at;

    if (!dbc_take_number(statement, &number->rounded)) {
        return false;
    }
    *number = exact_number_in(text, number->rounded);
    return true;
}

static void read_values(struct annotator *annotator, const struct target *target,
                        struct statement *statement)
{
    struct dbc_signal *signal = target->signal;
    struct span description;
    struct exact_number raw;

    while (!dbc_is_finished(statement)) {
        if (!take_exact_number(statement, &raw) || !dbc_take_quoted(statement, &description)) {
            note_flaw(annotator->dbc, &signal->flaw, statement->line,
                      "cannot read its value table; write pairs like 0 \"Off\" 1 \"On\"");
            return;
        }
        signal->values = g_renew(struct dbc_value, signal->values, signal->value_count + 1);
        signal->values[signal->value_count++] =
            (struct dbc_value){raw, keep_text(annotator->dbc, description)};
    }
}

static void read_value_type(struct annotator *annotator, const struct target *target,
                            struct statement *statement)
{
    struct signal_layout *layout = &target->signal->layout;
    uint64_t type = 0;

    dbc_take_mark(statement, ':');
    bool readable = dbc_take_whole(statement, &type) && type <= 2;

    if (readable && type == 0) {
        return;
    }
    if (readable && (layout->length_bits == 32 || layout->length_bits == 64)) {
        layout->type = SIGNAL_FLOAT;
        return;
    }
    layout->length_bits = 0;
    note_flaw(annotator->dbc, &target->signal->flaw, statement->line,
              "a float is of type 1 with 32 bits, or of type 2 with 64");
}

static bool read_selectors(struct dbc_signal *signal, struct statement *statement)
{
    do {
        uint64_t low = 0;
        uint64_t high = 0;

        if (!dbc_take_whole(statement, &low) || !dbc_take_mark(statement, '-') ||
            !dbc_take_whole(statement, &high)) {
            return false;
        }
        signal->selectors =
            g_renew(struct number_range, signal->selectors, signal->selector_count + 1);
        signal->selectors[signal->selector_count++] =
            (struct number_range){exact_whole(low), exact_whole(high)};
        dbc_take_mark(statement, ',');
    } while (!dbc_is_finished(statement));
    return true;
}

static const struct dbc_signal *find_sibling(const struct annotator *annotator,
                                             const struct target *target, struct span name)
{
    const struct target *found = g_hash_table_lookup(
        annotator->targets, &(struct target){target->id, target->extended, .name = name});

    while (found != NULL && found->message != target->message) {
        found = found->repeat;
    }
    return found != NULL ? found->signal : NULL;
}

static void read_multiplex(struct annotator *annotator, const struct target *target,
                           struct statement *statement)
{
    struct dbc_signal *signal = target->signal;
    struct span name;

    if (signal->multiplexor == NULL) {
        signal->selector_count = 0; /* these ranges replace the one value of its mark */
    }
    signal->multiplexor =
        dbc_take_name(statement, &name) ? find_sibling(annotator, target, name) : NULL;
    if (signal->multiplexor == NULL || !read_selectors(signal, statement)) {
        signal->layout.length_bits = 0;
        note_flaw(
            annotator->dbc, &signal->flaw, statement->line,
            "after its name, give a multiplexor of the same message and ranges like 0-0, 3-5");
    }
}

static bool take_last_number(struct statement *statement, struct exact_number *number)
{
    bool quoted = dbc_take_mark(statement, '"');

    return take_exact_number(statement, number) && (!quoted || dbc_take_mark(statement, '"')) &&
           dbc_is_finished(statement);
}

static void read_start_value(struct annotator *annotator, const struct target *target,
                             struct statement *statement)
{
    if (!take_last_number(statement, &target->signal->start_raw)) {
        note_skipped(annotator->dbc, statement->line, "cannot read this start value");
    } else {
        target->signal->start_line = statement->line;
    }
}

static void take_brs(struct annotator *annotator, struct statement *statement, bool *brs)
{
    struct exact_number number = {0};

    if (take_last_number(statement, &number)) {
        *brs = number.rounded != 0;
    } else {
        note_skipped(annotator->dbc, statement->line, "cannot read this CANFD_BRS; write 0 or 1");
    }
}

static void read_brs(struct annotator *annotator, const struct target *target,
                     struct statement *statement)
{
    take_brs(annotator, statement, &target->message->brs);
}

static bool take_cycle(struct statement *statement, int64_t *cycle_us)
{
    struct exact_number cycle_ms = {0};

    if (!take_last_number(statement, &cycle_ms) || cycle_ms.rounded > CYCLE_MAX_MS) {
        return false;
    }
    *cycle_us = llround(fmax(cycle_ms.rounded, 0) * 1000);
    return true;
}

static void read_cycle(struct annotator *annotator, const struct target *target,
                       struct statement *statement)
{
    if (!take_cycle(statement, &target->message->cycle_us)) {
        note_flaw(annotator->dbc, &target->message->flaw, statement->line,
                  "cannot read its cycle time; write the milliseconds alone, like 100");
    }
}

static struct span take_format(const struct annotator *annotator, struct statement *statement)
{
    struct span name = span_of("");
    uint64_t number = 0;

    if (!dbc_take_quoted(statement, &name) && dbc_take_whole(statement, &number) &&
        number < FORMATS_MAX) {
        name = annotator->formats[number];
    }
    return name;
}

/* Only the ID says whether a message is extended: many files have a default that is wrong. */
static void apply_format(const struct annotator *annotator, struct dbc_message *message,
                         struct span format)
{
    bool says_nothing = annotator->protocol.length == 0 && format.length == 0;
    bool looks_j1939 = (message->id & J1939_SOURCE_MASK) == J1939_NULL_ADDRESS &&
                       (message->id >> 20 & 0x3F) == 0x0F;

    message->is_marked_fd = span_is(format, "StandardCAN_FD") || span_is(format, "ExtendedCAN_FD");
    message->fd = message->length > FRAME_CLASSIC_BYTES || message->is_marked_fd;
    message->gmlan =
        message->extended && span_is(annotator->protocol, "GMLAN") && !span_is(format, "J1939PG");
    message->j1939 =
        message->extended && (span_is(format, "J1939PG") || span_is(annotator->protocol, "J1939") ||
                              (says_nothing && looks_j1939));
}

static void read_format(struct annotator *annotator, const struct target *target,
                        struct statement *statement)
{
    struct span format = take_format(annotator, statement);

    apply_format(annotator, target->message, format);
    if (span_is(format, "ExtendedCAN")) {
        target->message->j1939 = false; /* singled out, on a J1939 bus */
    }
}

static void read_long_name(struct annotator *annotator, const struct target *target,
                           struct statement *statement)
{
    struct span name;

    if (dbc_take_quoted(statement, &name) && name.length > 0) {
        *(target->signal ? &target->signal->name : &target->message->name) =
            keep_text(annotator->dbc, name);
    }
}

static void read_attribute(struct annotator *annotator, struct statement *statement)
{
    struct span name;

    if (!dbc_take_quoted(statement, &name)) {
        note_skipped(annotator->dbc, statement->line, "an attribute's name needs straight quotes");
    } else if (span_is(name, "GenMsgCycleTime") && dbc_take_word(statement, "BO_")) {
        annotate_targets(annotator, statement, false, read_cycle);
    } else if (span_is(name, "VFrameFormat") && dbc_take_word(statement, "BO_")) {
        annotate_targets(annotator, statement, false, read_format);
    } else if (span_is(name, "CANFD_BRS") && dbc_take_word(statement, "BO_")) {
        annotate_targets(annotator, statement, false, read_brs);
    } else if (span_is(name, "SystemMessageLongSymbol") && dbc_take_word(statement, "BO_")) {
        annotate_targets(annotator, statement, false, read_long_name);
    } else if (span_is(name, "SystemSignalLongSymbol") && dbc_take_word(statement, "SG_")) {
        annotate_targets(annotator, statement, true, read_long_name);
    } else if (span_is(name, "GenSigStartValue") && dbc_take_word(statement, "SG_")) {
        annotate_targets(annotator, statement, true, read_start_value);
    }
}

static void read_senders(struct annotator *annotator, const struct target *target,
                         struct statement *statement)
{
    const char *earlier = target->message->more_senders;
    struct span list = dbc_take_rest(statement);
    g_autofree char *joined =
        g_strdup_printf("%s %.*s", earlier != NULL ? earlier : "", (int)list.length, list.start);

    if (strlen(joined) > SENDERS_BYTES_MAX) {
        note_skipped(annotator->dbc, statement->line, "this message has too many senders");
    } else {
        target->message->more_senders = keep_text(annotator->dbc, span_of(joined));
    }
}

/* Files keep lists of senders for messages that they have lost, which does no harm. */
static bool names_a_message(const struct annotator *annotator, struct statement statement)
{
    struct target wanted = {.name = span_of("")};
    uint64_t number = 0;

    if (!dbc_take_whole(&statement, &number)) {
        return false;
    }
    wanted.extended = split_id(number, &wanted.id);
    return g_hash_table_contains(annotator->targets, &wanted);
}

static void read_annotation(struct annotator *annotator, struct statement statement)
{
    struct statement ahead = statement;
    uint64_t number;

    if (statement.keyword == KEYWORD_ATTRIBUTE) {
        read_attribute(annotator, &statement);
    } else if (statement.keyword == KEYWORD_VALUE_TYPE) {
        annotate_targets(annotator, &statement, true, read_value_type);
    } else if (statement.keyword == KEYWORD_SENDERS && names_a_message(annotator, statement)) {
        annotate_targets(annotator, &statement, false, read_senders);
    } else if (statement.keyword == KEYWORD_MULTIPLEX) {
        annotate_targets(annotator, &statement, true, read_multiplex);
    } else if (statement.keyword == KEYWORD_VALUES && dbc_take_whole(&ahead, &number)) {
        /* With no ID it is an environment variable's. */
        annotate_targets(annotator, &statement, true, read_values);
    }
}

static void read_format_names(struct annotator *annotator, struct statement *statement)
{
    for (size_t i = 0; i < FORMATS_MAX && dbc_take_quoted(statement, &annotator->formats[i]); i++) {
        dbc_take_mark(statement, ',');
    }
}

/* What holds for the whole file. */
static void read_setting(struct annotator *annotator, struct statement statement)
{
    bool is_default = statement.keyword == KEYWORD_DEFAULT;
    struct span name;

    dbc_take_word(&statement, "BO_");
    if (!dbc_take_quoted(&statement, &name)) {
        return;
    }
    if (span_is(name, "ProtocolType") && (!is_default || annotator->protocol.length == 0)) {
        dbc_take_quoted(&statement, &annotator->protocol);
    } else if (span_is(name, "VFrameFormat") && dbc_take_word(&statement, "ENUM")) {
        read_format_names(annotator, &statement);
    } else if (span_is(name, "VFrameFormat") && is_default) {
        annotator->default_format = take_format(annotator, &statement);
    } else if (span_is(name, "CANFD_BRS") && is_default) {
        take_brs(annotator, &statement, &annotator->default_brs);
    } else if (span_is(name, "GenSigStartValue") && is_default) {
        take_last_number(&statement, &annotator->default_start_raw);
    } else if (span_is(name, "GenMsgCycleTime") && is_default &&
               !take_cycle(&statement, &annotator->default_cycle_us)) {
        note_skipped(annotator->dbc, statement.line, "cannot read this default cycle time");
    }
}

void read_annotations(struct dbc *dbc, const struct statement *statements, size_t count)
{
    GHashTable *targets = g_hash_table_new(hash_target, targets_equal);
    struct target *storage = g_new(struct target, dbc->message_count + dbc->signal_count);
    struct target *next = storage;
    /* Vector's numbers, for files that define the attribute as a plain integer. */
    struct annotator annotator = {
        .dbc = dbc,
        .targets = targets,
        .formats =
            {span_of("StandardCAN"),
             span_of("ExtendedCAN"), [3] = span_of("J1939PG"), [14] = span_of("StandardCAN_FD"),
             span_of("ExtendedCAN_FD")},
    };

    for (size_t i = 0; i < count; i++) {
        read_setting(&annotator, statements[i]);
    }
    for (size_t i = 0; i < dbc->message_count; i++) {
        struct dbc_message *message = &dbc->messages[i];

        message->cycle_us = annotator.default_cycle_us;
        message->brs = annotator.default_brs;
        apply_format(&annotator, message, annotator.default_format);
        add_target(targets, next++, message, NULL);
        for (size_t j = 0; j < message->signal_count; j++) {
            message->signals[j].start_raw = annotator.default_start_raw;
            add_target(targets, next++, message, &message->signals[j]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        read_annotation(&annotator, statements[i]);
    }
    g_hash_table_unref(targets);
    g_free(storage);
}
