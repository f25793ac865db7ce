/* A budget's value in each run, and which runs of a baseline a program is compared with. */
#pragma once

#include "gate/stats.h"

#include <stdbool.h>

struct run {
    char *program; /* empty if it has no name, and NULL if a JSON baseline does not say */
    double value;
};

typedef VEC(struct run) run_list;

void runs_add(run_list *runs, const char *program, double value);
void runs_release(run_list *runs);

size_t runs_count_of(const run_list *runs, const char *program);

/* Whether no earlier run is of the same program. */
bool run_is_first_of_program(const run_list *runs, const struct run *run);

struct comparison {
    const char *program; /* borrowed; NULL if it need not be named */
    bool is_new;         /* the baseline has no run under its name */
    numbers before, after;
};

/* Compares one program of `runs`. If the baseline has runs, neither side is empty. */
struct comparison comparison_of(const char *program, const run_list *runs,
                                const run_list *baseline);
void comparison_release(struct comparison *comparison);
