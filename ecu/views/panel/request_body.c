#include "views/panel/request_body.h"

#include <string.h>

#include "base/names.h"
#include "bench/step.h"
#include "setup/node_fault.h"

json_t *read_json_object(const char *text, size_t bytes, struct problem *problem)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t mark_bytes = strlen(byte_order_mark);
    bool marked = bytes >= mark_bytes && memcmp(text, byte_order_mark, mark_bytes) == 0;
    size_t skipped = marked ? mark_bytes : 0;
    json_error_t error;
    json_t *body = json_loadb(text + skipped, bytes - skipped, JSON_REJECT_DUPLICATES, &error);

    if (body == NULL) {
        fail(problem, "the body is not JSON in UTF-8: line %d, column %d: %s", error.line,
             error.column, error.text);
    } else if (!json_is_object(body)) {
        fail(problem, "the body must be a JSON object");
        json_decref(body);
        body = NULL;
    }
    return body;
}

char *fault_line_of(const struct node_setup *node, json_t *body, struct problem *problem)
{
    const char *part = NULL;
    const char *how = NULL;
    struct fault fault;

    if (json_unpack(body, "{s:s, s:s !}", "part", &part, "fault", &how) != 0) {
        fail(problem, "send the texts \"part\" and \"fault\", and nothing else, as in "
                      "{\"part\": \"Fan1\", \"fault\": \"ok\"}");
        return NULL;
    }
    return parse_node_fault(node, part, how, &fault, problem) ? fault_line(node, &fault) : NULL;
}

static bool add_control(GString *line, const char *name, const json_t *json,
                        struct problem *problem)
{
    const struct car_control_info *info = car_control_infos;
    struct nearest nearest = nearest_to(name);
    double value = json_is_true(json) ? 1 : json_number_value(json);

    for (; info < car_control_infos + CAR_CONTROL_COUNT && strcmp(name, info->name) != 0; info++) {
        nearest_offer(&nearest, info->name);
    }
    if (info == car_control_infos + CAR_CONTROL_COUNT) {
        nearest_offer(&nearest, "script");
        return fail(problem, "the car has no control \"%s\"%s", name, nearest_hint(&nearest));
    }
    g_string_append_printf(line, "%s car %s = %.15g", line->len == 0 ? "set" : " and", name, value);
    if (info->quantity == QUANTITY_STATE) {
        return json_is_boolean(json) || (json_is_number(json) && (value == 0 || value == 1)) ||
               fail(problem, "\"%s\" must be 0 or 1", name);
    }
    return json_is_number(json) || fail(problem, "\"%s\" must be a number", name);
}

char *car_line_of(const struct car *car, json_t *body, struct problem *problem)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *name = NULL;
    json_t *json = NULL;
    int scripted = 0;

    /* Whoever touches a control has taken the car from the script. */
    if (json_unpack(body, "{s:b !}", "script", &scripted) == 0) {
        return scripted ? g_strdup("drive")
                        : g_strdup_printf("set car speed = %.15g", car->controls[CAR_SPEED]);
    }
    if (json_object_get(body, "script") != NULL) {
        fail(problem, "\"script\" must be true or false, and come alone");
        return NULL;
    }
    if (json_object_size(body) == 0) {
        fail(problem, "name a control, as in {\"speed\": 80}");
        return NULL;
    }
    json_object_foreach(body, name, json)
    {
        if (!add_control(line, name, json, problem)) {
            return NULL;
        }
    }
    return g_strdup(line->str);
}
