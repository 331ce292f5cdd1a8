#include "setup/profile/rows.h"

#include <glib.h>
#include <string.h>

#include "base/names.h"

static enum dtc dtc_for(struct vehicle *vehicle, struct profile *profile,
                        const struct input_info *info, enum input_fault fault)
{
    uint16_t code = info->obd_codes[fault];
    enum dtc known = dtc_with_code(profile, code);
    const char *other_fault = code == info->obd_codes[INPUT_INVALID] ? " or invalid" : "";
    g_autofree char *meaning = fault == INPUT_LOST
                                   ? g_strconcat(info->name, " signal lost", other_fault, NULL)
                                   : g_strconcat(info->name, " signal invalid", NULL);

    return code == 0 || known != DTCS_MAX
               ? known
               : add_dtc_row(profile, code, g_string_chunk_insert(vehicle->names, meaning));
}

void add_input_row(struct vehicle *vehicle, struct profile *profile, const struct input_info *info)
{
    struct input_dtcs *dtcs = &vehicle->input_dtcs[profile->input_count];

    vehicle->inputs[profile->input_count++] = *info;
    for (unsigned fault = 0; fault < INPUT_FAULT_COUNT; fault++) {
        dtcs->of[fault] = dtc_for(vehicle, profile, info, fault);
        dtcs->all |= dtc_bit(dtcs->of[fault]) & ALL_CODES;
    }
}

bool input_is_followed(const struct profile *profile, enum input input, flag_set among)
{
    bool followed = false;

    for (size_t i = 0; i < profile->switch_count; i++) {
        followed |=
            profile->switches[i].input == input && has_flag(among, profile->switches[i].flag);
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        followed |= profile->curves[i].input == input;
    }
    for (size_t i = 0; i < profile->after_run.end_count; i++) {
        followed |= profile->after_run.ends[i].input == input;
    }
    return followed;
}

void rows_start(struct vehicle *vehicle, struct profile *profile)
{
    memcpy(profile->dtcs, builtin_dtcs, builtin_dtc_count * sizeof builtin_dtcs[0]);
    profile->dtc_count = (uint8_t)builtin_dtc_count;
    for (size_t i = 0; i < builtin_input_count; i++) {
        add_input_row(vehicle, profile, &builtin_inputs[i]);
    }
}

bool find_input(const struct profile *profile, const char *name, enum input *input,
                struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*input = 0; *input < profile->input_count; ++*input) {
        if (nearest_matches(&nearest, profile->inputs[*input].name)) {
            return true;
        }
    }
    return fail(problem, "no input \"%s\"%s", name, nearest_hint(&nearest));
}

bool find_output(const char *name, enum output *output, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*output = 0; *output < output_count; ++*output) {
        if (nearest_matches(&nearest, output_infos[*output].name)) {
            return true;
        }
    }
    return fail(problem, "no output \"%s\"%s", name, nearest_hint(&nearest));
}

bool find_dtc(const struct profile *profile, const char *name, enum dtc *dtc,
              struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*dtc = 0; *dtc < profile->dtc_count; ++*dtc) {
        if (nearest_matches(&nearest, profile->dtcs[*dtc].name)) {
            return true;
        }
    }
    return fail(problem, "no trouble code \"%s\"%s", name, nearest_hint(&nearest));
}
