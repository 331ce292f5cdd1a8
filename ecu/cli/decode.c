#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "cli/log_options.h"
#include "cli/shared_options.h"
#include "formats/dbc/catalog.h"
#include "formats/log/reader.h"
#include "setup/map/own_dbc.h"

/* A double holds 15 decimal digits for certain, and scaling can spoil the last of them. */
#define DIGITS_PRINTED 15
#define DIGITS_TRUSTED 14
#define WHOLE_DOUBLE_MAX 0x1p53

/* So that 503 * 0.1 - 50 prints as 0.3, at whatever scale the signal works. */
static double value_of(const struct signal_layout *layout, const uint8_t *data)
{
    double value = signal_decode(layout, data);
    double decimals = DIGITS_TRUSTED - ceil(log10(fabs(value) + fabs(layout->offset)));

    if (layout->type == SIGNAL_FLOAT || value == rint(value) || !(decimals > 0 && decimals < 23)) {
        return value;
    }
    return rint(value * pow(10, decimals)) / pow(10, decimals);
}

/* Keeps every digit of a serial number, which a double would round. */
static bool whole_value_of(const struct signal_layout *layout, const uint8_t *data, int64_t *whole)
{
    uint64_t bits = signal_read_bits(layout, data);
    double value = value_of(layout, data);

    if (layout->type != SIGNAL_FLOAT && layout->factor == 1 && layout->offset == 0 && value >= 0) {
        *whole = (int64_t)(bits & INT64_MAX);
        return bits <= INT64_MAX;
    }
    if (value != rint(value) || fabs(value) > WHOLE_DOUBLE_MAX) {
        return false;
    }
    *whole = (int64_t)value;
    return true;
}

static json_t *json_value(const struct signal_layout *layout, const uint8_t *data)
{
    int64_t whole;

    if (whole_value_of(layout, data, &whole)) {
        return json_integer(whole);
    }
    double value = value_of(layout, data);

    return isfinite(value) ? json_real(value) : json_null();
}

static void print_time(int64_t time_us)
{
    printf("%" PRId64 ".%06" PRId64, time_us / US_PER_S, time_us % US_PER_S);
}

static void print_as_json(const struct log_entry *entry, const struct dbc_message *message)
{
    const struct frame *frame = &entry->frame;
    json_t *signals = json_object();

    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (dbc_frame_holds(signal, frame)) {
            json_object_set_new(signals, signal->name, json_value(&signal->layout, frame->data));
        }
    }
    json_t *rest = json_pack("{sIsbsoso}", "id", (json_int_t)frame->id, "extended", frame->extended,
                             "message", json_text(message->name), "signals", signals);

    /* The time stands apart, because it needs one more digit than the values can bear. */
    fputs("{\"time\": ", stdout);
    print_time(entry->time_us);
    fputs(", ", stdout);
    json_dumpf(rest, stdout, JSON_EMBED | JSON_REAL_PRECISION(DIGITS_PRINTED));
    fputs("}\n", stdout);
    json_decref(rest);
}

static void print_signal(const struct dbc_signal *signal, const uint8_t *data)
{
    const struct signal_layout *layout = &signal->layout;
    const char *description = dbc_describe(signal, signal_read_raw(layout, data));
    int64_t whole;

    printf_for_terminal(stdout, "  %s", signal->name);
    if (whole_value_of(layout, data, &whole)) {
        printf("=%" PRId64, whole);
    } else {
        printf("=%.*g", DIGITS_PRINTED, value_of(layout, data));
    }
    if (description != NULL) {
        printf_for_terminal(stdout, " (%s)", description);
    } else if (signal->unit[0] != '\0') {
        printf_for_terminal(stdout, " %s", signal->unit);
    }
}

static void print_as_text(const struct log_entry *entry, const struct dbc_message *message)
{
    print_time(entry->time_us);
    printf("  %0*" PRIX32 "  ", entry->frame.extended ? 8 : 3, entry->frame.id);
    print_for_terminal(stdout, message->name);
    for (size_t i = 0; i < message->signal_count; i++) {
        if (dbc_frame_holds(&message->signals[i], &entry->frame)) {
            print_signal(&message->signals[i], entry->frame.data);
        }
    }
    putchar('\n');
}

static void warn_of_what_is_left_out(const struct dbc_set *dbcs)
{
    struct problem first;
    size_t count = 0;

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];
        /* Vector's editor parks unused signals there. */
        bool lacks_id = message->id > FRAME_EXTENDED_ID_MAX &&
                        strcmp(message->name, "VECTOR__INDEPENDENT_SIG_MSG") != 0;

        for (size_t j = 0; j < message->signal_count; j++) {
            bool unreadable = lacks_id || message->signals[j].layout.length_bits == 0;

            if (unreadable && count++ == 0) {
                dbc_check_signal(message, &message->signals[j], &first);
            }
        }
    }
    if (count > 0) {
        tell_user("%s (warning: such flaws leave out %zu of the signals)", first.text, count);
    }
}

static bool decode_log(const struct log_request *log, const struct dbc_set *dbcs, bool as_json,
                       struct problem *problem)
{
    struct log_reader *reader = log_open(log, problem);

    if (reader == NULL) {
        return false;
    }
    struct dbc_catalog catalog = dbc_catalog_of(dbcs);
    struct log_entry entry;
    enum log_step step;
    bool knew_any = false;

    while ((step = log_read(reader, &entry, problem)) == LOG_FRAME && !ferror(stdout)) {
        const struct dbc_message *message = dbc_catalog_find(&catalog, &entry.frame);

        if (message != NULL) {
            (as_json ? print_as_json : print_as_text)(&entry, message);
            knew_any = true;
        }
    }
    if (step == LOG_END && !knew_any) {
        tell_user("%s: warning: none of its frames is in %s; name the right file with --dbc",
                  log_position(reader)->name,
                  dbcs->file_count == 1 ? dbcs->files[0].file_name : "the DBC files");
    }
    dbc_catalog_free(&catalog);
    log_close(reader);
    return step != LOG_FAILED;
}

static enum exit_status decode(const struct arguments *arguments, struct problem *problem)
{
    struct text_list files = option_values(arguments, &option_dbc);
    struct dbc_set dbcs = {0};
    struct log_request log;
    bool done =
        log_request_from(arguments, &log, problem) &&
        (files.count > 0 ? dbc_set_load(&dbcs, files, problem) : load_own_dbc(&dbcs, problem));

    if (done) {
        warn_of_what_is_left_out(&dbcs);
        done = decode_log(&log, &dbcs, option_given(arguments, &option_json), problem);
    }
    dbc_set_free(&dbcs);
    return exit_status_of(done, problem);
}

static const struct cli_option *const options[] = {&option_dbc, &option_json, LOG_OPTIONS, NULL};

const struct command command_decode = {
    .name = "decode",
    .operand = "LOG",
    .summary = "Print every signal of every known frame in a log",
    .details = "LOG is any log that replay reads; - is standard input. Times are the log's own.\n",
    .examples = "  fanecu decode recording.log\n"
                "  fanecu decode drive.asc --dbc car.dbc --json\n"
                "  candump -L vcan0 | fanecu decode -\n",
    .options = options,
    .run = decode,
};
