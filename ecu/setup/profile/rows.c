#include "setup/profile/rows.h"

#include <stdio.h>
#include <string.h>

#include "base/names.h"

enum dtc dtc_with_code(const struct profile *profile, unsigned obd_code)
{
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        if (profile->dtcs[dtc].obd_code == obd_code) {
            return dtc;
        }
    }
    return DTCS_MAX;
}

static enum dtc dtc_for(struct profile *profile, const struct input_info *info,
                        enum input_fault fault)
{
    uint16_t code = info->obd_codes[fault];

    if (dtc_with_code(profile, code) == DTCS_MAX) {
        struct dtc_info *dtc = &profile->dtcs[profile->dtc_count++];

        dtc->obd_code = code;
        snprintf(dtc->name, sizeof dtc->name, "%c%04X", "PCBU"[code >> 14], code & 0x3FFFU);
        snprintf(dtc->meaning, sizeof dtc->meaning, "%s signal %s", info->name,
                 fault == INPUT_LOST ? "lost" : "invalid");
    }
    return dtc_with_code(profile, code);
}

void add_input_row(struct profile *profile, const struct input_info *info)
{
    struct input_dtcs *dtcs = &profile->input_dtcs[profile->input_count];

    profile->inputs[profile->input_count++] = *info;
    for (unsigned fault = 0; info->obd_codes[INPUT_LOST] != 0 && fault < INPUT_FAULT_COUNT;
         fault++) {
        dtcs->of[fault] = dtc_for(profile, info, fault);
        dtcs->all |= dtc_bit(dtcs->of[fault]);
    }
}

void rows_start(struct profile *profile)
{
    memcpy(profile->dtcs, builtin_dtcs, builtin_dtc_count * sizeof builtin_dtcs[0]);
    profile->dtc_count = (uint8_t)builtin_dtc_count;
    for (size_t i = 0; i < builtin_input_count; i++) {
        add_input_row(profile, &builtin_inputs[i]);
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
