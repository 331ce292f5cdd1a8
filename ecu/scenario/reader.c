#include "scenario/reader.h"

#include "scenario/values.h"
#include "setup/profile/faults.h"

static void start_pages(struct step_reader *reader, const double *calibration)
{
    const struct profile *profile = &reader->setup->node.profile;
    struct arena arena = {0};

    calibration_pages_in(&arena, profile);
    reader->page_storage = g_malloc(arena.used_bytes);
    reader->pages = calibration_pages_in(&(struct arena){.storage = reader->page_storage}, profile);
    calibration_pages_start(&reader->pages, calibration);
    reader->keys = (struct keys){&reader->setup->vehicle.calibrations, reader->pages.in_use};
}

void step_reader_start(struct step_reader *reader, const struct setup *setup,
                       const struct lineup *lineup)
{
    *reader = (struct step_reader){
        .setup = setup, .lineup = *lineup, .xcp_may_calibrate = setup->node.xcp.enabled};
    being_sent_start(&reader->sent, setup, NULL);
    start_pages(reader, setup->node.profile.calibration);
}

void step_reader_follow(struct step_reader *reader, const struct bench *bench)
{
    *reader = (struct step_reader){
        .setup = bench->setup, .lineup = bench->lineup, .driving = bench->car_due_us != NEVER_US};
    being_sent_start(&reader->sent, bench->setup, &bench->restbus);
    start_pages(reader, bench->node != NULL ? bench->node->pages.working
                                            : bench->setup->node.profile.calibration);
    if (bench->node != NULL) {
        calibration_pages_use(&reader->pages, bench->node->pages.uses_reference);
        reader->circuit = bench->node->harness.circuit;
    }
}

void step_reader_clear(struct step_reader *reader)
{
    being_sent_clear(&reader->sent);
    g_clear_pointer(&reader->page_storage, g_free);
}

bool need_own_node(const struct step_reader *reader, const char *what, struct problem *problem)
{
    if (reader->lineup.ecu == ECU_PROGRAM) {
        return fail(problem,
                    "%s needs the inside of our own node, and your program has taken its place; "
                    "leave out --ecu to use it",
                    what);
    }
    return reader->lineup.ecu == ECU_OUR_NODE ||
           fail(problem,
                "%s needs the inside of our own node, which a bus does not reach; run this "
                "scenario without --on, or add --with-ecu to put our node on that bus",
                what);
}

bool need_way_to_fault(const struct step_reader *reader, const struct fault *fault,
                       const char *what, struct problem *problem)
{
    return step_kind_for(&reader->setup->node, fault) == STEP_RESTBUS_FAULT ||
           (fault->target == TARGET_ECU && reader->lineup.ecu == ECU_PROGRAM) ||
           need_own_node(reader, what, problem);
}

bool need_car(const struct step_reader *reader, struct problem *problem)
{
    return reader->driving || fail(problem, "there is no car yet; put a \"drive\" line above");
}

bool need_output(const struct step_reader *reader, enum output output, struct problem *problem)
{
    return table_find(&reader->setup->node.table, SENT_BY_NODE, output_slot(output)).signal !=
               NULL ||
           fail(problem,
                "no frame carries %s; add that signal to the DBC, or bind it with --output",
                output_infos[output].name);
}

bool take_part(const struct step_reader *reader, struct lexer *lexer, uint8_t *part)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a part", CLAUSE_WORDS, &name) &&
           find_part(&reader->setup->node.profile, name.text, part, lexer->problem);
}

bool take_net(const struct step_reader *reader, struct lexer *lexer, const char *stops,
              uint8_t *net)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a point", stops, &name) &&
           find_net(&reader->setup->node.profile.circuit, name.text, net, lexer->problem);
}
