#include "scenario/recorded_steps.h"

#include <string.h>

#include "base/file.h"
#include "bench/recorder.h"
#include "formats/nvm/image.h"
#include "scenario/recorded_holds.h"
#include "scenario/steps.h"

enum {
    STEPS_FILE_BYTES_MAX = 64 * 1024 * 1024,
    DIFFERENT_STEPS_MAX = 200000,
};

struct loader {
    struct recorded_steps *steps;
    const struct setup *setup;
    struct step_reader reader;
    struct timed_step next; /* its time is -1 above the first "at" */
};

static bool take_whole(const char *text, uint64_t max, uint64_t *number)
{
    return g_ascii_string_to_unsigned(text, 10, 0, max, number, NULL);
}

static bool take_log_time(struct lexer *lexer, int64_t *log_us)
{
    struct lexer_text typed;
    uint64_t seconds;
    uint64_t micros;

    if (!lexer_take_word(lexer, "a time", &typed)) {
        return false;
    }
    g_auto(GStrv) halves = g_strsplit(typed.text, ".", 2);

    if (g_strv_length(halves) != 2 || strlen(halves[1]) != 6 ||
        !take_whole(halves[0], NEVER_US / US_PER_S, &seconds) ||
        !take_whole(halves[1], US_PER_S, &micros)) {
        return fail(lexer->problem, "\"%s\" is not a time of the log, with six decimals",
                    typed.text);
    }
    *log_us = (int64_t)(seconds * US_PER_S + micros);
    return true;
}

static bool read_at(struct loader *loader, struct lexer *lexer)
{
    int64_t earliest_us = MAX(loader->next.log_us, loader->steps->start_log_us);
    struct lexer_text count;
    uint64_t frames;

    lexer->form = "at TIME after FRAMES";
    if (!take_log_time(lexer, &loader->next.log_us) || !lexer_need(lexer, "after") ||
        !lexer_take_word(lexer, "a number of frames", &count)) {
        return false;
    }
    if (!take_whole(count.text, UINT32_MAX, &frames)) {
        return fail(lexer->problem, "\"%s\" is not a number of frames", count.text);
    }
    loader->next.frames_before = (unsigned long)frames;
    return loader->next.log_us >= earliest_us ||
           fail(lexer->problem, "this time is before the one above it; put the steps in order");
}

static bool read_memory(struct recorded_steps *steps, const struct profile *profile,
                        struct lexer *lexer)
{
    lexer->form = "memory \"BASE64\"";
    if (lexer->next == lexer->count) {
        return lexer_lacks(lexer, "the fault memory");
    }
    const struct lexeme *word = &lexer->words[lexer->next++];
    g_autofree char *text = g_strndup(word->start, word->length);
    size_t size;
    uint8_t *bytes = g_base64_decode(text, &size);
    g_autofree struct profile *trial = g_memdup2(profile, sizeof *profile);
    struct fault_memory memory;

    g_clear_pointer(&steps->memory, g_byte_array_unref);
    steps->memory = g_byte_array_new_take(bytes, size);
    return image_decode(bytes, size, trial, &memory, lexer->problem) ||
           fail(lexer->problem, "this fault memory is damaged, or from a newer release; remove the "
                                "line to start from an empty one");
}

static void add_launch_fault(struct loader *loader, const struct fault *fault)
{
    GArray *faults = loader->steps->faults;
    size_t place = 0;

    while (place < faults->len &&
           !same_target(&g_array_index(faults, struct fault, place), fault)) {
        place++;
    }
    loader->steps->starts_silent |= fault->target != TARGET_PART;
    if (place == faults->len) {
        g_array_append_vals(faults, fault, 1);
    } else if (place >= loader->setup->faults.count) {
        g_array_index(faults, struct fault, place) = *fault;
    }
}

static guint hash_step(gconstpointer step)
{
    return g_str_hash(((const struct step *)step)->text);
}

/* A calibration that names another key takes the value which that has at the time. */
static gboolean are_one_step(gconstpointer one, gconstpointer other)
{
    const struct step *a = one;
    const struct step *b = other;
    bool alike = strcmp(a->text, b->text) == 0;

    for (size_t i = 0; alike && a->changes != NULL && i < a->changes->len; i++) {
        alike = g_array_index(a->changes, struct calibration_change, i).value ==
                g_array_index(b->changes, struct calibration_change, i).value;
    }
    return alike;
}

static bool add_timed_step(struct loader *loader, struct step *step, struct problem *problem)
{
    GHashTable *different = loader->steps->different;

    loader->next.step = g_hash_table_lookup(different, step);
    if (loader->next.step != NULL) {
        step_free(step);
    } else {
        loader->next.step = step;
        g_hash_table_add(different, step);
    }
    g_array_append_val(loader->steps->timed, loader->next);
    return g_hash_table_size(different) <= DIFFERENT_STEPS_MAX ||
           fail(problem, "the limit is %d different steps; cut the file short above this line",
                DIFFERENT_STEPS_MAX);
}

static bool read_step(struct loader *loader, struct lexer *lexer)
{
    struct step *step = step_read(&loader->reader, lexer);
    bool at_launch = loader->next.log_us < 0;

    if (step == NULL) {
        return false;
    }
    if (!at_launch && step_bypasses_bus(step)) {
        return add_timed_step(loader, step, lexer->problem);
    }
    bool is_fault = step->kind == STEP_FAULT;

    if (is_fault) {
        add_launch_fault(loader, &step->fault);
    }
    step_free(step);
    return is_fault || fail(lexer->problem, "a recording cannot have this step here; remove it");
}

static bool read_hold(struct loader *loader, struct lexer *lexer)
{
    struct step *step = NULL;
    bool read = read_recorded_hold(loader->setup, lexer, &step);

    if (step == NULL) {
        return read;
    }
    step->text = lexer_copy(lexer, 0, lexer->count);
    return add_timed_step(loader, step, lexer->problem);
}

static bool read_line(void *context, struct lexer *lexer)
{
    struct loader *loader = context;
    struct recorded_steps *steps = loader->steps;
    bool read;

    if (steps->start_log_us < 0) {
        lexer->form = "start TIME";
        read = lexer_need(lexer, "start") && take_log_time(lexer, &steps->start_log_us);
    } else if (lexer_take(lexer, "at")) {
        read = read_at(loader, lexer);
    } else if (loader->next.log_us < 0 && lexer_take(lexer, "memory")) {
        read = read_memory(steps, &loader->setup->node.profile, lexer);
    } else if (loader->next.log_us < 0 && lexer_take(lexer, "sensor")) {
        read = read_recorded_sensor(loader->setup, lexer, &steps->sensors);
    } else if (loader->next.log_us >= 0 && is_at_recorded_hold(lexer)) {
        read = read_hold(loader, lexer);
    } else {
        read = read_step(loader, lexer);
    }
    return read && lexer_need_end(lexer);
}

/* A recording that has been gzipped since keeps its steps. */
char *recorded_steps_path(const char *log_path)
{
    g_autofree char *path = g_strconcat(log_path, STEPS_FILE_ENDING, NULL);

    if (strcmp(log_path, "-") != 0 && g_file_test(path, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&path);
    }
    if (!g_str_has_suffix(log_path, ".gz")) {
        return NULL;
    }
    g_autofree char *unpacked =
        g_strdup_printf("%.*s" STEPS_FILE_ENDING, (int)strlen(log_path) - 3, log_path);

    return g_file_test(unpacked, G_FILE_TEST_EXISTS) ? g_steal_pointer(&unpacked) : NULL;
}

bool recorded_steps_load(const char *log_path, const struct setup *setup,
                         struct recorded_steps *steps, struct problem *problem)
{
    *steps = (struct recorded_steps){.path = recorded_steps_path(log_path), .start_log_us = -1};
    if (steps->path == NULL) {
        return true;
    }
    g_autofree char *text = load_text_file(steps->path, STEPS_FILE_BYTES_MAX, problem);

    if (text == NULL) {
        return false;
    }
    struct loader loader = {steps, setup, .next.log_us = -1};
    long line = 0;

    steps->faults = g_array_new(false, false, sizeof(struct fault));
    g_array_append_vals(steps->faults, setup->faults.items, (guint)setup->faults.count);
    steps->timed = g_array_new(false, false, sizeof(struct timed_step));
    steps->different = g_hash_table_new_full(hash_step, are_one_step, step_free, NULL);
    step_reader_start(&loader.reader, setup, &(struct lineup){.ecu = ECU_OUR_NODE});

    bool read = lexer_read_lines(text, read_line, &loader, &line, problem);

    step_reader_clear(&loader.reader);
    if (!read) {
        return fail_in(problem, steps->path, line);
    }
    if (steps->start_log_us < 0) {
        return fail_at(problem, steps->path, 0, "it holds no steps; remove it");
    }
    tell_user("replaying with the recorded steps in %s", steps->path);
    return true;
}

void recorded_steps_clear(struct recorded_steps *steps)
{
    g_clear_pointer(&steps->different, g_hash_table_unref);
    g_clear_pointer(&steps->timed, g_array_unref);
    g_clear_pointer(&steps->faults, g_array_unref);
    g_clear_pointer(&steps->memory, g_byte_array_unref);
    g_free(steps->path);
}

struct fault_list recorded_launch_faults(const struct recorded_steps *steps)
{
    return (struct fault_list){(const void *)steps->faults->data, steps->faults->len};
}
