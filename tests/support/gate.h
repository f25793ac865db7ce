/* Running `t9 gate`. A `budget` is the inside of a YAML flow map: "metric: polls.count, max: 3". */
#pragma once

#include "support/test.h"

/* Saves a process of its own, which has one poll. */
const char *save_run(const char *path, int64_t poll_ns);

/* One short poll, and then one from src/db.rs that has not ended 3 s later. */
const char *save_hung_run(const char *path);

/* Writes budgets.yaml, with the budget on line 2. */
const char *write_budget(const char *budget);

/* These print JSON, unless `inputs` has another --format. */
struct outcome gate_file(const char *path, const char *inputs);
struct outcome gate(const char *budget, const char *inputs);

/* The exit status, and then the first budget's status and value: "1,broken,5000000". */
const char *verdict_of(struct outcome run);

/* A member of the first budget's result, such as "message" or "offenders[0].line". */
const char *result_of(struct outcome run, const char *member);

#define assert_verdict(budget, inputs, expected)                                                   \
    check_text(HERE, verdict_of(gate(budget, inputs)), expected, budget)
