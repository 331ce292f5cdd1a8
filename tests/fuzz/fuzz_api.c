/* What a client of the panel can send: a body, or a header's value. */
#include <stdlib.h>

#include "fuzz.h"
#include "setup/setup.h"
#include "views/panel/changes.h"
#include "views/panel/guard.h"

static void try_as_body(const uint8_t *data, size_t size)
{
    static const struct setup *setup;
    struct problem problem;
    json_t *body = read_json_object((const char *)data, size, &problem);
    struct fault fault;
    struct drive drive;
    struct car car;

    if (body == NULL) {
        return;
    }
    if (setup == NULL) {
        setup = setup_load(&(struct setup_request){0}, &problem);
    }
    car_start(&car, &setup->node.profile);
    drive_start(&drive, &car, true);
    read_fault_change(&setup->node.profile, body, &fault, &problem);
    apply_car_change(&car, &drive, body, &problem);
    json_decref(body);
    for (size_t i = 0; i < CAR_CONTROL_COUNT; i++) {
        if (!(car.controls[i] >= car_control_infos[i].min &&
              car.controls[i] <= car_control_infos[i].max)) {
            abort();
        }
    }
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
