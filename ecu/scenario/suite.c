#include "scenario/suite.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

struct collector {
    GPtrArray *scenarios;
    struct scenario_request *request;
    struct problem *problem; /* the latest one, which the caller tells */
    size_t problem_count;
};

static void keep_problem(struct collector *collector, const struct problem *problem)
{
    if (collector->problem_count++ > 0) {
        tell_user("%s", collector->problem->text);
    }
    *collector->problem = *problem;
}

static void add_file(struct collector *collector, const char *path)
{
    struct problem problem = {0};
    struct scenario *scenario = scenario_load(path, collector->request, &problem);

    if (scenario == NULL) {
        keep_problem(collector, &problem);
    } else {
        g_ptr_array_add(collector->scenarios, scenario);
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Notepad adds ".txt" unasked, and a scenario that is ignored in silence can never fail. */
static bool is_scenario_name(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return g_str_has_suffix(lower, ".scenario") || g_str_has_suffix(lower, ".scenario.txt");
}

static void visit(struct collector *collector, FTS *walk, FTSENT *entry)
{
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    struct problem problem;

    if (!named && entry->fts_name[0] == '.') {
        fts_set(walk, entry, FTS_SKIP); /* .git, and the lock files of editors */
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
        fail_at(&problem, entry->fts_path, 0, "cannot read it: %s", strerror(entry->fts_errno));
        keep_problem(collector, &problem);
    } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP && entry->fts_info != FTS_DC &&
               (named || is_scenario_name(entry->fts_name))) {
        add_file(collector, entry->fts_path);
    }
}

static void add_path(struct collector *collector, const char *path)
{
    char *roots[] = {g_strdup(path), NULL};
    size_t before = collector->scenarios->len + collector->problem_count;
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    struct problem problem;

    if (walk == NULL) {
        add_file(collector, path); /* which says what is wrong with it */
    } else {
        for (FTSENT *entry; (entry = fts_read(walk)) != NULL;) {
            visit(collector, walk, entry);
        }
        fts_close(walk);
    }
    if (collector->scenarios->len + collector->problem_count == before) {
        fail_at(&problem, path, 0, "no file in this folder ends in .scenario");
        keep_problem(collector, &problem);
    }
    g_free(roots[0]);
}

GPtrArray *suite_load(struct text_list paths, struct scenario_request *request,
                      struct problem *problem)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func(scenario_free);
    struct collector collector = {scenarios, request, problem, 0};

    for (size_t i = 0; i < paths.count; i++) {
        add_path(&collector, paths.items[i]);
    }
    return collector.problem_count == 0 ? g_steal_pointer(&scenarios) : NULL;
}
