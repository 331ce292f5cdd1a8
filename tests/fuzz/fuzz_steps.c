/* Reads the file of steps that lies beside a recording. */
#include <stdlib.h>
#include <unistd.h>

#include "base/backup.h"
#include "fuzz.h"
#include "scenario/recorded_steps.h"

/* What the player relies on. */
static void check_steps(const struct recorded_steps *steps)
{
    int64_t earliest_us = steps->start_log_us;

    g_assert(earliest_us >= 0);
    for (size_t i = 0; i < steps->timed->len; i++) {
        const struct timed_step *timed = &g_array_index(steps->timed, struct timed_step, i);

        g_assert(timed->log_us >= earliest_us && timed->step != NULL);
        earliest_us = timed->log_us;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("fanecu-XXXXXX" STEPS_FILE_ENDING, &path, NULL);
    struct problem problem;
    struct recorded_steps steps;

    tell_user_nothing();
    if (file < 0 || write(file, data, size) != (ssize_t)size) {
        abort();
    }
    g_autofree char *log_path = g_strndup(path, strlen(path) - strlen(STEPS_FILE_ENDING));
    /* The output makes CoolantTemp an own sensor, and takes the built-in frames away. */
    bool has_sensor = g_strstr_len((const char *)data, (gssize)size, "sensor ") != NULL;
    const struct setup_request request = {
        .binding.outputs = {(const char *[]){"Coolant.CoolantTemp=CoolantTemp"}, has_sensor}};
    struct setup *setup = setup_load(&request, &problem);

    if (recorded_steps_load(log_path, setup, &steps, &problem)) {
        check_steps(&steps);
    }
    recorded_steps_clear(&steps);
    setup_free(setup);
    close(file);
    unlink(path);
    return 0;
}
