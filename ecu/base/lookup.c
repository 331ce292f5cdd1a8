#include "base/lookup.h"

#include "base/names.h"

bool find_input(const char *name, enum input *input, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*input = 0; *input < INPUT_COUNT; ++*input) {
        if (nearest_matches(&nearest, input_infos[*input].name)) {
            return true;
        }
    }
    return fail(problem, "no input \"%s\"%s", name, nearest_hint(&nearest));
}

bool find_output(const char *name, enum output *output, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*output = 0; *output < OUTPUT_COUNT; ++*output) {
        if (nearest_matches(&nearest, output_names[*output])) {
            return true;
        }
    }
    return fail(problem, "no output \"%s\"%s", name, nearest_hint(&nearest));
}

bool find_dtc(const char *name, enum dtc *dtc, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*dtc = 0; *dtc < DTC_COUNT; ++*dtc) {
        if (nearest_matches(&nearest, dtc_infos[*dtc].name)) {
            return true;
        }
    }
    return fail(problem, "no trouble code \"%s\"%s", name, nearest_hint(&nearest));
}
