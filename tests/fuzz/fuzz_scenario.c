/* Reads a scenario, plays it in virtual time if it is short, and writes its outcome every way. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "scenario/results.h"

#define LONGEST_PLAY_US (20 * US_PER_S)

/* The folder in the path below does not exist, so only a path of its own could lead to a file. */
static bool names_a_path(const char *text)
{
    for (; (text = strcasestr(text, "profile")) != NULL; text++) {
        if (text[strcspn(text, "/\n")] == '/') {
            return true;
        }
    }
    return false;
}

static bool is_short(const struct scenario *scenario)
{
    int64_t total_us = 0;

    for (size_t i = 0; i < scenario->steps->len; i++) {
        total_us += ((const struct step *)scenario->steps->pdata[i])->duration_us;
    }
    return total_us <= LONGEST_PLAY_US;
}

static void play(const struct scenario *scenario, const struct setup *setup)
{
    FILE *nowhere = fopen("/dev/null", "we");
    struct junit *junit = junit_new();
    struct outcome outcome;
    struct problem problem;
    struct rig *rig = rig_open(&(struct lineup){.ecu = ECU_OUR_NODE}, &problem);

    if (nowhere == NULL || !scenario_play(scenario, setup, rig, NULL, &outcome, &problem)) {
        abort();
    }
    rig_close(rig, &problem);
    print_outcome(nowhere, &outcome);
    junit_add_outcome(junit, &outcome);
    junit_write(junit, nowhere);
    junit_free(junit);
    json_decref(outcome_json(&outcome));
    outcome_clear(&outcome);
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct problem problem;

    if (text != NULL && !names_a_path(text)) {
        struct scenario_request request = {0};
        struct scenario *scenario =
            scenario_parse("/nonexistent/a.scenario", text, &request, &problem);

        if (scenario != NULL && is_short(scenario)) {
            play(scenario, scenario_setup(scenario, &request.setups, &problem));
        }
        scenario_free(scenario);
        setups_clear(&request.setups);
    }
    free(text);
    return 0;
}
