/* Parts, nets and faults by the names that people use. */
#pragma once

#include <jansson.h>

#include "base/list.h"
#include "base/problem.h"
#include "core/control/profile.h"
#include "core/node/fault.h"

/* By the manual's name, or by what it stands for: Relay1, Fan2, Driver1. */
bool find_part(const struct profile *profile, const char *name, uint8_t *part,
               struct problem *problem);
bool find_net(const struct circuit *circuit, const char *name, uint8_t *net,
              struct problem *problem);

/* `how` is one of fault_words, and "skew" takes a number: "skew -25". "ok" repairs. */
bool parse_fault(const struct profile *profile, const char *part_name, const char *how,
                 struct fault *fault, struct problem *problem);

/* The faults that such a part can have: "blown", "short-to-ground"... */
struct text_list fault_words(enum part_kind kind);

/* The word for a part's present fault; "ok" for none. */
const char *fault_word(enum part_kind kind, enum fault_kind fault);

/* "fuse", "wire", "relay"... */
const char *part_kind_word(enum part_kind kind);

/* {"name", "kind", "assumed", "faults"}, for both check and the panel. */
json_t *part_json(const struct part *part);
