#include "verify/situations/demands.h"

#include <stdio.h>

static size_t loudness(const struct profile *profile, const struct state *state)
{
    size_t count = state->sets_code ? PROFILE_RULES_MAX : 0;

    for (size_t i = 0; i < profile->rule_count; i++) {
        count += condition_holds(profile->rules[i].when, state->flags);
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        count += condition_holds(profile->curves[i].when, state->flags);
    }
    return count;
}

const struct state *quietest_state(const struct inquiry *inquiry, struct condition condition)
{
    const struct state *best = NULL;

    for (size_t i = 0; i < inquiry->states.all->len; i++) {
        const struct state *state = state_at(&inquiry->states, i);

        if (condition_holds(condition, state->flags) &&
            (best == NULL ||
             loudness(inquiry->profile, state) < loudness(inquiry->profile, best))) {
            best = state;
        }
    }
    return best;
}

static void add(const struct inquiry *inquiry, GArray *demands, struct demand demand,
                const char *section, enum reason reason)
{
    static const char *const reasons[REASON_COUNT] = {[REASON_COOLANT] = "coolant",
                                                      [REASON_AC] = "ac",
                                                      [REASON_SERVICE] = "service",
                                                      [REASON_HEAT] = "heat"};
    g_autofree char *name = g_strconcat(section, "_", reasons[reason], NULL);
    unsigned namesakes = 0;

    for (size_t i = 0; i < demands->len; i++) {
        namesakes += g_str_has_prefix(demand_at(demands, i)->name, name) ? 1 : 0;
    }
    snprintf(demand.name, sizeof demand.name, namesakes > 0 ? "%s_%u" : "%s", name, namesakes + 1);
    demand.state = quietest_state(inquiry, demand.when);
    if (demand.state != NULL && demand.state->change_count > 0 &&
        !state_shows(&inquiry->states, demand.state)) {
        demand.state = NULL;
    }
    g_array_append_val(demands, demand);
}

GArray *demands_of(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    GArray *demands = g_array_new(false, false, sizeof(struct demand));

    for (const struct rule *rule = profile->rules; rule < profile->rules + profile->rule_count;
         rule++) {
        add(inquiry, demands, (struct demand){.when = rule->when, .rule = rule},
            rule->level == FAN_LOW ? "low" : "high", rule->reason);
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        const struct duty_curve *curve = &profile->curves[i];

        add(inquiry, demands, (struct demand){.when = curve->when, .curve = curve}, "curve",
            curve->reason);
    }
    return demands;
}

char *describe_condition(const struct vehicle *vehicle, struct condition condition)
{
    GString *text = g_string_new(NULL);

    for (unsigned flag = 0; flag < FLAG_COUNT; flag++) {
        if (has_flag(condition.all_of | condition.none_of, flag)) {
            g_string_append_printf(text, "%s%s%s", text->len > 0 ? " and " : "",
                                   has_flag(condition.none_of, flag) ? "not " : "",
                                   vehicle->flag_names[flag]);
        }
    }
    if (text->len == 0) {
        g_string_assign(text, "the key is on");
    }
    return g_string_free(text, false);
}
