#include "verify/check.h"

#include <math.h>

static void free_exhibit(void *exhibit)
{
    experiment_free(((struct exhibit *)exhibit)->experiment);
    g_free(exhibit);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it frees them */
struct check *check_new(char *name, char *expected)
{
    struct check *check = g_new(struct check, 1);

    *check = (struct check){name, expected, .value = NAN, .planned = experiment_list_new(),
                            .exhibits = g_ptr_array_new_with_free_func(free_exhibit)};
    return check;
}

void check_conclude(struct check *check, enum check_verdict verdict, char *measured)
{
    g_free(check->measured);
    check->measured = measured;
    check->verdict = verdict;
}

void check_free(void *check)
{
    struct check *freed = check;

    g_ptr_array_unref(freed->planned);
    g_ptr_array_unref(freed->exhibits);
    g_free(freed->name);
    g_free(freed->expected);
    g_free(freed->measured);
    g_free(freed->condition);
    g_free(freed);
}

void check_add_exhibit(struct check *check, const struct experiment *experiment,
                       const struct block *block, const struct run *run)
{
    struct exhibit *exhibit = g_new(struct exhibit, 1);

    *exhibit = (struct exhibit){experiment_copy(experiment), *block, run};
    g_ptr_array_add(check->exhibits, exhibit);
}

const char *check_verdict_word(enum check_verdict verdict)
{
    static const char *const words[] = {[CHECK_SKIPPED] = "skipped",
                                        [CHECK_PASS] = "pass",
                                        [CHECK_DIFFERS] = "differs",
                                        [CHECK_FAIL] = "fail"};

    return words[verdict];
}
