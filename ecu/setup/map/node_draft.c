#include "setup/map/node_draft.h"

#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "setup/map/draft.h"
#include "setup/map/senders.h"

#define CYCLE_MAX_US (60 * US_PER_S)

enum {
    BURST_SHARE = 10,  /* a message that lasts under one in this many of the node's time is one */
    MISSED_CYCLES = 2, /* a log without the node must be this long, to miss a message */
};

struct drafter {
    FILE *stream;
    const struct node_draft *draft;
    int64_t node_span_us; /* that of its most lasting message */
    GHashTable *claimed;  /* the IDs that some message has */
};

static bool went_away(const struct node_draft *draft, const struct id_traffic *id)
{
    return draft->without == NULL || traffic_of(draft->without, &id->model) == NULL;
}

/* Under J1939 several IDs can be one message. The DBC's own counts, or else the commonest. */
static const struct id_traffic *traffic_for(const struct node_draft *draft,
                                            const struct dbc_message *message)
{
    const struct traffic *traffic = draft->evidence->traffic;
    const struct id_traffic *best =
        traffic_of(traffic, &(struct frame){.id = message->id, .extended = message->extended});

    if (best != NULL && went_away(draft, best)) {
        return best;
    }
    best = NULL;
    struct id_filter filter = dbc_message_filter(draft->dbcs, message);

    for (size_t i = 0; filter.mask != FRAME_EXTENDED_ID_MAX && i < traffic->ids->len; i++) {
        const struct id_traffic *id = traffic->ids->pdata[i];

        if (id_filter_matches(&filter, &id->model) && went_away(draft, id) &&
            (best == NULL || id->frames > best->frames)) {
            best = id;
        }
    }
    return best;
}

/* A map can name only one of the messages that share a name. */
static bool is_candidate(const struct node_draft *draft, const struct dbc_message *message)
{
    const struct dbc_message *named;
    struct problem ignored;

    return (draft->without != NULL || is_sent_by(message, draft->nodes)) &&
           message->flaw.text == NULL &&
           dbc_find_message(draft->dbcs, message->name, &named, &ignored) && named == message;
}

/* ECUs keep round cycles, and a logger's clock is never quite theirs. */
static double rounded_ms(int64_t cycle_us)
{
    static const double steps_ms[] = {1000, 100, 10, 5, 1, 0.5};
    double cycle_ms = (double)cycle_us / US_PER_MS;

    for (size_t i = 0; i < G_N_ELEMENTS(steps_ms); i++) {
        double round_ms = round(cycle_ms / steps_ms[i]) * steps_ms[i];

        if (fabs(round_ms - cycle_ms) <= cycle_ms / 100) {
            return round_ms;
        }
    }
    return fmax(1, round(cycle_ms * 10) / 10);
}

/* NULL if it is to be sent. */
static const char *why_left_out(const struct drafter *drafter, const struct id_traffic *id,
                                struct cycle cycle)
{
    const struct node_draft *draft = drafter->draft;

    for (size_t i = 0; i < ADDRESSING_COUNT; i++) {
        if (id->model.id == draft->diag->ids[i].reply &&
            id->model.extended == (i == ADDRESSING_29_BIT)) {
            return "these are diagnostic replies";
        }
    }
    if (cycle.mean_us == 0 || cycle.mean_us > CYCLE_MAX_US) {
        return "too few frames to show a cycle";
    }
    if (id->last_us - id->first_us + cycle.mean_us < drafter->node_span_us / BURST_SHARE) {
        return "it comes only in one short burst";
    }
    return draft->without != NULL && draft->without->end_us < MISSED_CYCLES * cycle.mean_us
               ? "the log without the node is too short to tell whose it is"
               : NULL;
}

/* An input's page is the one that goes out, so the other bytes must be that page's. */
static const struct frame *payload_for(const struct log_evidence *evidence,
                                       const struct dbc_message *message,
                                       const struct frame_kind *kind)
{
    const GArray *frames = kind->sample->distinct;

    for (enum input input = 0; input < INPUTS_MAX; input++) {
        const struct candidate *choice = evidence_choice(evidence, input);

        if (choice == NULL || choice->guess.place.message != message) {
            continue;
        }
        if (dbc_frame_holds(choice->guess.place.signal, &kind->usual)) {
            break;
        }
        for (size_t i = 0; i < frames->len; i++) {
            if (dbc_frame_holds(choice->guess.place.signal,
                                &g_array_index(frames, struct frame, i))) {
                return &g_array_index(frames, struct frame, i);
            }
        }
    }
    return &kind->usual;
}

static void draft_frame(FILE *stream, const struct dbc_message *message, const struct frame *frame)
{
    uint32_t sent_id = message->id;

    if (message->j1939 && ((frame->id ^ sent_id) & J1939_SOURCE_MASK) != 0) {
        fprintf(stream, "j1939_source = 0x%02" PRIX32 "\n", frame->id & J1939_SOURCE_MASK);
        sent_id ^= (frame->id ^ sent_id) & J1939_SOURCE_MASK;
    }
    if (frame->id != sent_id) {
        print_map_comment(stream,
                          "The log has it as %08" PRIX32 ", and it goes out as %08" PRIX32
                          ". Correct the DBC file's ID.",
                          frame->id, sent_id);
    }
    if (frame->length != message->length) {
        fprintf(stream, "length = %d    ; the DBC says %" PRIu32 "\n", frame->length,
                message->length);
    }
    if (frame->fd != message->fd) {
        fprintf(stream, "fd = %s\n", frame->fd ? "yes" : "no");
    }
    if (frame->fd && frame->brs != message->brs) {
        fprintf(stream, "brs = %s\n", frame->brs ? "yes" : "no");
    }
    for (size_t i = 0; i < frame->length; i++) {
        fprintf(stream, "%s%02X%s", i == 0 ? "payload = " : "", frame->data[i],
                i + 1 < frame->length ? " " : "\n");
    }
    for (size_t i = 0; i < message->signal_count; i++) {
        if (message->signals[i].is_multiplexor) {
            print_map_comment(stream, "It is multiplexed, and only this page goes out.");
            break;
        }
    }
}

/* Returns whether it is sent. */
static bool draft_message(const struct drafter *drafter, const struct dbc_message *message,
                          const struct id_traffic *id)
{
    FILE *stream = drafter->stream;
    struct cycle cycle = id != NULL ? cycle_of(id) : (struct cycle){0};
    const char *why = id != NULL ? why_left_out(drafter, id, cycle) : "it is not in the log";

    draft_message_heading(stream, drafter->draft->dbcs, message);
    if (id == NULL || why != NULL) {
        fprintf(stream, "send = no    ; %s\n", why);
        return false;
    }
    const struct frame_kind *kind = usual_kind(id);
    struct frame_sample sample = *kind->sample;

    if (drafter->draft->without != NULL) {
        fputs("send = yes\n", stream);
    }
    fprintf(stream, "cycle = %g ms    ; %s %zu frames\n", rounded_ms(cycle.mean_us),
            cycle.is_even ? "from" : "uneven: the mean of", id->frames);
    draft_frame(stream, message, payload_for(drafter->draft->evidence, message, kind));
    sample.message = message;
    draft_protection(stream, &sample);
    return true;
}

static void list_unknown_ids(const struct drafter *drafter)
{
    const GPtrArray *ids = drafter->draft->evidence->traffic->ids;
    const char *heading =
        "\n; These went away too, but the DBC lacks them. Add the lines to it, and "
        "draft again.\n";

    for (size_t i = 0; i < ids->len; i++) {
        const struct id_traffic *id = ids->pdata[i];
        const struct frame *frame = &usual_kind(id)->usual;

        if (went_away(drafter->draft, id) && !g_hash_table_contains(drafter->claimed, id) &&
            why_left_out(drafter, id, cycle_of(id)) == NULL) {
            fprintf(drafter->stream, "%s; BO_ %" PRIu32 " Unknown_%03" PRIX32 ": %d Vector__XXX\n",
                    heading, frame->id | (uint32_t)frame->extended << 31, frame->id, frame->length);
            heading = "";
        }
    }
}

size_t draft_node(FILE *stream, const struct node_draft *draft, GHashTable *drafted)
{
    const struct dbc_set *dbcs = draft->dbcs;
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    struct drafter drafter = {stream, draft, .claimed = claimed};
    size_t sent = 0;

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct id_traffic *id =
            is_candidate(draft, dbcs->messages[i]) ? traffic_for(draft, dbcs->messages[i]) : NULL;

        drafter.node_span_us =
            MAX(drafter.node_span_us, id != NULL ? id->last_us - id->first_us : 0);
    }
    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        if (!is_candidate(draft, message)) {
            continue;
        }
        const struct id_traffic *id = traffic_for(draft, message);

        /* No ID has two senders. */
        id = id != NULL && g_hash_table_add(claimed, (void *)id) ? id : NULL;
        if (id != NULL || draft->without == NULL) {
            sent += draft_message(&drafter, message, id);
            g_hash_table_add(drafted, (void *)message);
        }
    }
    if (draft->without != NULL) {
        list_unknown_ids(&drafter);
    }
    return sent;
}
