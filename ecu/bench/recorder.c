#include "bench/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "formats/log/text/candump.h"
#include "formats/nvm/image.h"

static const char *cause_of(int error)
{
    return error == ENOBUFS ? "it did not keep up, and lines were dropped" : strerror(error);
}

static bool create(struct recorded_file *file, enum async_writer_when_full when_full,
                   struct problem *problem)
{
    file->fd = open_recording(file->path, problem);
    file->writer = file->fd >= 0 ? async_writer_open(file->fd, when_full) : NULL;
    return file->writer != NULL;
}

bool recorder_open(struct recorder *recorder, const char *path,
                   enum async_writer_when_full when_full, struct problem *problem)
{
    if (strcmp(path, "-") == 0) {
        return fail(problem, "--record needs a file: standard output is taken");
    }
    *recorder = (struct recorder){.log.path = g_strdup(path),
                                  .steps.path = g_strconcat(path, STEPS_FILE_ENDING, NULL),
                                  .when_full = when_full};
    return create(&recorder->log, when_full, problem) && backup_stray_steps(path, problem);
}

static void print_time(FILE *stream, const char *keyword, int64_t log_us)
{
    fprintf(stream, "%s %" PRId64 ".%06" PRId64, keyword, log_us / US_PER_S, log_us % US_PER_S);
}

/* The file is made for the first step. NULL if it cannot be. */
static FILE *steps_stream(struct recorder *recorder)
{
    struct recorded_file *steps = &recorder->steps;

    if (steps->writer == NULL && !steps->failure_told) {
        bool beside_file = g_file_test(recorder->log.path, G_FILE_TEST_IS_REGULAR);
        struct problem problem = {.text = "the recording is not a file"};

        if (beside_file && create(steps, recorder->when_full, &problem)) {
            FILE *stream = async_writer_stream(steps->writer);

            fputs("# What the frames of the recording do not show. \"fanecu replay\" reads it.\n",
                  stream);
            print_time(stream, "start", recorder->zero_log_us);
            fputc('\n', stream);
        } else {
            steps->failure_told = true;
            tell_user("%s; a replay will lack the faults and the fault memory", problem.text);
        }
    }
    return steps->writer != NULL ? async_writer_stream(steps->writer) : NULL;
}

/* Starts a step's lines. NULL if it cannot be recorded. */
static FILE *begin_step(struct recorder *recorder, int64_t time_us)
{
    FILE *stream = steps_stream(recorder);

    if (stream != NULL) {
        print_time(stream, "at", recorder->zero_log_us + time_us);
        fprintf(stream, " after %lu\n",
                time_us == recorder->last_frame_us ? recorder->frames_at_last_time : 0);
    }
    return stream;
}

/* In the log, such a frame looks like one of our own. */
static void record_rival(struct recorder *recorder, int64_t time_us, const struct frame *frame)
{
    const struct message_table *table = &recorder->setup->node.table;
    size_t place = table_match(table, SENT_BY_RESTBUS, frame, 0);
    char line[CANDUMP_LINE_BYTES];

    if (place < table->message_count && table->messages[place].stays_inside &&
        table_match(table, SENT_BY_NODE, frame, 0) < table->message_count &&
        begin_step(recorder, time_us) != NULL) {
        candump_format_line(line, 0, "", frame);
        fprintf(steps_stream(recorder), "hear%s", strrchr(line, ' '));
    }
}

static void record_frame(void *context, int64_t time_us, const struct frame *frame, bool sent)
{
    struct recorder *recorder = context;

    if (!sent) {
        record_rival(recorder, time_us, frame);
    }
    recorder->frames_at_last_time =
        time_us == recorder->last_frame_us ? recorder->frames_at_last_time + 1 : 1;
    recorder->last_frame_us = time_us;
    candump_write(async_writer_stream(recorder->log.writer), recorder->zero_log_us + time_us,
                  recorder->interface, frame);
}

static void record_step(void *context, int64_t time_us, const struct step *step)
{
    struct recorder *recorder = context;
    FILE *stream = step_bypasses_bus(step) ? begin_step(recorder, time_us) : NULL;

    if (stream != NULL) {
        fprintf(stream, "%s\n", step->text);
    }
}

static void record_launch(struct recorder *recorder, const struct setup *setup,
                          const struct fault_memory *memory)
{
    struct fault_memory empty;
    struct image empty_image;
    struct image image;

    fault_memory_init(&empty);
    image_encode(&setup->node.profile, &empty, &empty_image);
    image_encode(&setup->node.profile, memory, &image);
    if (memcmp(image.bytes, empty_image.bytes, image.size) != 0 && steps_stream(recorder) != NULL) {
        g_autofree char *text = g_base64_encode(image.bytes, image.size);

        fprintf(steps_stream(recorder), "memory \"%s\"\n", text);
    }
    for (size_t input = 0; input < setup->node.profile.input_count; input++) {
        if (setup->node.feeds[input].is_own_sensor && steps_stream(recorder) != NULL) {
            fprintf(steps_stream(recorder), "sensor %s\n", setup->node.profile.inputs[input].name);
        }
    }
    for (size_t i = 0; i < setup->faults.count; i++) {
        g_autofree char *line = fault_line(&setup->node, &setup->faults.items[i]);

        if (step_kind_for(&setup->node, &setup->faults.items[i]) == STEP_FAULT &&
            steps_stream(recorder) != NULL) {
            fprintf(steps_stream(recorder), "%s\n", line);
        }
    }
}

void recorder_attach(struct recorder *recorder, struct bench *bench,
                     const struct fault_memory *memory)
{
    const struct port *port = bench->port;

    recorder->setup = bench->setup;
    recorder->interface = port->bus != NULL ? bus_interface(port->bus) : "can0";
    recorder->zero_log_us = clock_log_time_us(port->zero_clock_us);
    record_launch(recorder, bench->setup, memory);
    bench_add_observer(
        bench, (struct bench_observer){recorder, .frame = record_frame, .acting = record_step});
}

static void flush_file(struct recorded_file *file)
{
    int error = file->writer != NULL ? async_writer_flush(file->writer) : 0;

    if (error != 0 && !file->failure_told) {
        file->failure_told = true;
        tell_user("cannot write %s: %s; the node goes on", file->path, cause_of(error));
    }
}

void recorder_flush(struct recorder *recorder)
{
    flush_file(&recorder->log);
    flush_file(&recorder->steps);
}

static bool close_file(struct recorded_file *file, bool hurry, struct problem *problem)
{
    g_autofree char *path = file->path;

    if (file->writer == NULL) {
        return true;
    }
    int error = async_writer_close(file->writer, hurry);

    if (close(file->fd) != 0 && error == 0) {
        error = errno;
    }
    return error == 0 || fail_outside(problem, "%s is incomplete: %s", path, cause_of(error));
}

bool recorder_close(struct recorder *recorder, bool hurry, struct problem *problem)
{
    bool steps_whole = close_file(&recorder->steps, hurry, problem);

    return close_file(&recorder->log, hurry, problem) && steps_whole;
}
