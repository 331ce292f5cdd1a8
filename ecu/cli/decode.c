#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "formats/dbc/catalog.h"
#include "formats/log/j1939_groups.h"
#include "formats/log/reader.h"
#include "formats/log/text/candump.h"
#include "options/log_options.h"
#include "options/shared_options.h"
#include "setup/map/own_dbc.h"
#include "views/decode/printer.h"

static const struct cli_option option_signal = {"--signal", "NAME",
                                                "print only this SIGNAL or MESSAGE.SIGNAL", true};
static const struct cli_option option_changes = {"--changes", NULL,
                                                 "print a signal only when it changes", false};
static const struct cli_option option_csv = {"--csv", NULL, "print one CSV row a signal", false};
static const struct cli_option option_raw = {
    "--raw", NULL, "print every frame as \"candump -l\" does; needs no DBC", false};

static bool check_options(const struct arguments *arguments, struct problem *problem)
{
    static const struct cli_option *const clashes[][2] = {
        {&option_csv, &option_json},   {&option_raw, &option_json},    {&option_raw, &option_csv},
        {&option_raw, &option_signal}, {&option_raw, &option_changes},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(clashes); i++) {
        if (option_given(arguments, clashes[i][0]) && option_given(arguments, clashes[i][1])) {
            return fail(problem, "%s and %s do not go together; keep one", clashes[i][0]->name,
                        clashes[i][1]->name);
        }
    }
    return true;
}

static bool print_frames(struct log_reader *reader, struct problem *problem)
{
    struct log_entry entry;
    enum log_step step;

    while ((step = log_read(reader, &entry, problem)) == LOG_FRAME && !ferror(stdout)) {
        candump_write_entry(stdout, &entry);
    }
    return step != LOG_FAILED;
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

/* In one message, or with NULL in all. Returns whether there was any. */
static bool choose_named(const struct dbc_set *dbcs, const struct dbc_message *only,
                         const char *name, GHashTable *chosen)
{
    bool found = false;

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        for (size_t j = 0; j < message->signal_count && (only == NULL || only == message); j++) {
            if (names_match(name, message->signals[j].name)) {
                g_hash_table_add(chosen, &message->signals[j]);
                found = true;
            }
        }
    }
    return found;
}

static bool choose_signals(const struct dbc_set *dbcs, struct text_list names,
                           struct printer *printer, struct problem *problem)
{
    printer->chosen = names.count > 0 ? g_hash_table_new(NULL, NULL) : NULL;
    for (size_t i = 0; i < names.count; i++) {
        struct dbc_place place;

        if (choose_named(dbcs, NULL, names.items[i], printer->chosen)) {
            continue;
        }
        if (!dbc_find_signal(dbcs, names.items[i], &place, problem)) {
            return fail_in(problem, option_signal.name, 0);
        }
        choose_named(dbcs, place.message, place.signal->name, printer->chosen);
    }
    return true;
}

/* Returns whether the DBC has it. */
static bool print_known(struct printer *printer, const struct dbc_catalog *catalog,
                        const struct log_entry *entry)
{
    const struct dbc_message *message = dbc_catalog_find(catalog, &entry->frame);

    if (message != NULL) {
        print_frame(printer, entry, message);
    }
    return message != NULL;
}

static bool print_signals(struct log_reader *reader, const struct dbc_set *dbcs,
                          struct printer *printer, struct problem *problem)
{
    struct dbc_catalog catalog = dbc_catalog_of(dbcs);
    struct log_entry entry;
    enum log_step step;
    struct group_assembler assembler = {0};
    bool knew_any = false;

    while ((step = log_read(reader, &entry, problem)) == LOG_FRAME && !ferror_unlocked(stdout)) {
        struct group group;

        knew_any |= print_known(printer, &catalog, &entry);
        if (entry.frame.extended && assemble_group(&assembler, &entry, &group)) {
            struct log_entry whole = entry;

            whole.frame = frame_of_group(&group);
            knew_any |= print_known(printer, &catalog, &whole);
        }
    }
    if (count_broken_transfers(&assembler) > 0) {
        tell_user("%s: warning: of its long J1939 messages, %ld lack a packet or were aborted, and "
                  "are left out",
                  log_position(reader)->name, count_broken_transfers(&assembler));
    }
    group_assembler_clear(&assembler);
    if (step == LOG_END && !knew_any) {
        tell_user("%s: warning: none of its frames is in %s; name the right file with --dbc, or "
                  "see them with --raw",
                  log_position(reader)->name,
                  dbcs->file_count == 1 ? dbcs->files[0].file_name : "the DBC files");
    } else if (step == LOG_END && !printer->has_printed) {
        tell_user("%s: warning: none of its frames holds %s", log_position(reader)->name,
                  printer->chosen != NULL ? "a signal that --signal names" : "a signal");
    }
    dbc_catalog_free(&catalog);
    return step != LOG_FAILED;
}

static bool decode_signals(const struct arguments *arguments, const struct log_request *log,
                           struct problem *problem)
{
    struct text_list files = option_values(arguments, &option_dbc);
    struct dbc_set dbcs = {0};
    struct printer printer = {
        .style = option_given(arguments, &option_json)  ? PRINT_JSON
                 : option_given(arguments, &option_csv) ? PRINT_CSV
                                                        : PRINT_TEXT,
        .only_changes = option_given(arguments, &option_changes),
    };
    struct log_reader *reader = NULL;

    if ((files.count > 0 ? dbc_set_load(&dbcs, files, problem) : load_own_dbc(&dbcs, problem)) &&
        choose_signals(&dbcs, option_values(arguments, &option_signal), &printer, problem)) {
        warn_of_what_is_left_out(&dbcs);
        reader = log_open(log, problem);
    }
    bool done = reader != NULL && print_signals(reader, &dbcs, &printer, problem);

    log_close(reader);
    printer_clear(&printer);
    dbc_set_free(&dbcs);
    return done;
}

static bool convert(const struct log_request *log, struct problem *problem)
{
    struct log_reader *reader = log_open(log, problem);
    bool done = reader != NULL && print_frames(reader, problem);

    log_close(reader);
    return done;
}

static enum exit_status decode(const struct arguments *arguments, struct problem *problem)
{
    static char buffer[64 * 1024]; /* the output is ten times the log */
    struct log_request log;

    if (!isatty(STDOUT_FILENO)) {
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    }
    bool done = check_options(arguments, problem) && log_request_from(arguments, &log, problem) &&
                (option_given(arguments, &option_raw) ? convert(&log, problem)
                                                      : decode_signals(arguments, &log, problem));

    return exit_status_of(done, problem);
}

static const struct cli_option *const options[] = {
    &option_dbc, &option_signal, &option_changes, &option_json,
    &option_csv, &option_raw,    LOG_OPTIONS,     NULL};

const struct command command_decode = {
    .name = "decode",
    .operand = "LOG",
    .summary = "Print every signal of every known frame in a log",
    .details = "LOG is any log that replay reads; - is standard input. Times are the log's own.\n",
    .examples = "  fanecu decode recording.log --signal CoolantTemp --changes\n"
                "  fanecu decode drive.asc --dbc car.dbc --csv > drive.csv\n"
                "  fanecu decode drive.blf --raw > drive.log\n"
                "  candump -L vcan0 | fanecu decode -\n",
    .options = options,
    .run = decode,
};
