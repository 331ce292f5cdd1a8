#include "views/panel/changes.h"

#include <string.h>

#include "base/names.h"
#include "bench/car.h"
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

struct step *read_fault_change(const struct node_setup *node, json_t *body, struct problem *problem)
{
    const char *part = NULL;
    const char *how = NULL;
    struct fault fault;

    if (json_unpack(body, "{s:s, s:s !}", "part", &part, "fault", &how) != 0) {
        fail(problem, "send the texts \"part\" and \"fault\", and nothing else, as in "
                      "{\"part\": \"Fan1\", \"fault\": \"ok\"}");
        return NULL;
    }
    return parse_node_fault(node, part, how, &fault, problem) ? step_for_fault(node, &fault) : NULL;
}

static bool read_control_value(const struct car_control_info *info, const json_t *json,
                               double *value, struct problem *problem)
{
    *value = json_is_true(json) ? 1 : json_number_value(json);
    if (info->max == 1) {
        return json_is_boolean(json) || (json_is_number(json) && (*value == 0 || *value == 1)) ||
               fail(problem, "\"%s\" must be 0 or 1", info->name);
    }
    return (json_is_number(json) && *value >= info->min && *value <= info->max) ||
           fail(problem, "\"%s\" must be a number from %g to %g", info->name, info->min, info->max);
}

static bool read_control(const char *name, const json_t *json, struct stimulus *stimulus,
                         struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (unsigned i = 0; i < CAR_CONTROL_COUNT; i++) {
        if (strcmp(name, car_control_infos[i].name) == 0) {
            *stimulus = (struct stimulus){.target = TARGET_CAR_CONTROL, .which = i};
            return read_control_value(&car_control_infos[i], json, &stimulus->value, problem);
        }
        nearest_offer(&nearest, car_control_infos[i].name);
    }
    nearest_offer(&nearest, "script");
    return fail(problem, "the car has no control \"%s\"%s", name, nearest_hint(&nearest));
}

struct step *read_car_change(json_t *body, struct problem *problem)
{
    const char *name = NULL;
    json_t *json = NULL;
    int scripted = 0;

    if (json_unpack(body, "{s:b !}", "script", &scripted) == 0) {
        struct step *step = step_new(scripted ? STEP_DRIVE : STEP_PAUSE_SCRIPT);

        step->text = g_strdup(scripted ? "drive" : "pause the script");
        return step;
    }
    if (json_object_get(body, "script") != NULL) {
        fail(problem, "\"script\" must be true or false, and come alone");
        return NULL;
    }
    if (json_object_size(body) == 0) {
        fail(problem, "name a control, as in {\"speed\": 80}");
        return NULL;
    }
    struct step *step = step_new(STEP_SET);
    g_autoptr(GString) text = g_string_new(NULL);

    json_object_foreach(body, name, json)
    {
        struct stimulus stimulus;

        if (!read_control(name, json, &stimulus, problem)) {
            step_free(step);
            return NULL;
        }
        g_array_append_val(step->stimuli, stimulus);
        g_string_append_printf(text, "%s car %s = %g", text->len == 0 ? "set" : " and", name,
                               stimulus.value);
    }
    step->text = g_strdup(text->str);
    return step;
}
