/* What a client of the panel can send: a body, or a header's value. */
#include <stdlib.h>

#include "bench/car.h"
#include "fuzz.h"
#include "setup/setup.h"
#include "views/panel/changes.h"
#include "views/panel/guard.h"

static void try_as_body(const uint8_t *data, size_t size)
{
    static const struct setup *setup;
    struct problem problem;
    json_t *body = read_json_object((const char *)data, size, &problem);

    if (body == NULL) {
        return;
    }
    if (setup == NULL) {
        setup = setup_load(&(struct setup_request){0}, &problem);
    }
    struct step *fault = read_fault_change(&setup->node, body, &problem);
    struct step *car = read_car_change(body, &problem);

    for (size_t i = 0; car != NULL && i < car->stimuli->len; i++) {
        const struct stimulus *control = stimulus_at(car, i);

        if (!(control->value >= car_control_infos[control->which].min &&
              control->value <= car_control_infos[control->which].max)) {
            abort();
        }
    }
    g_clear_pointer(&fault, step_free);
    g_clear_pointer(&car, step_free);
    json_decref(body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct own_names names = {false, "127.0.0.1", "bench"};
    char *text = fuzz_text(data, size);

    if (text != NULL) {
        host_is_own(&names, text);
        origin_is_own(text, "localhost");
        content_type_is_json(text);
        free(text);
    }
    try_as_body(data, size);
    return 0;
}
