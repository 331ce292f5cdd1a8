/* What a client of the panel can send: a body, or a header's value. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "setup/setup.h"
#include "views/panel/guard.h"
#include "views/panel/request_body.h"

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
    g_autofree char *fault = fault_line_of(&setup->node, body, &problem);
    g_autofree char *car = car_line_of(&(struct car){0}, body, &problem);

    /* A client's text must not become a second step. */
    if ((fault != NULL && strchr(fault, '\n') != NULL) ||
        (car != NULL && strchr(car, '\n') != NULL)) {
        abort();
    }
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
