#include "replay/step_player.h"

struct step_player step_player_of(const struct recorded_steps *steps)
{
    return (struct step_player){.steps = steps, .next_log_us = steps != NULL ? 0 : NEVER_US};
}

const struct timed_step *step_player_next(struct step_player *player, int64_t log_us)
{
    if (player->steps == NULL || player->next == player->steps->timed->len) {
        player->next_log_us = NEVER_US;
        return NULL;
    }
    const struct timed_step *next =
        &g_array_index(player->steps->timed, struct timed_step, player->next);

    if (next->log_us != player->next_log_us) {
        player->next_log_us = next->log_us;
        player->frames_at_that_time = 0;
    }
    if (log_us < next->log_us) {
        return NULL;
    }
    if (log_us == next->log_us && player->frames_at_that_time < next->frames_before) {
        player->frames_at_that_time++;
        return NULL;
    }
    player->next++;
    return next;
}
