#include "gate/runs.h"

#include "containers/sort.h"
#include "text/text.h"

#include <stdlib.h>

void runs_add(run_list *runs, const char *program, double value)
{
    VEC_PUSH(*runs, program ? mem_copy_string(program) : NULL, value);
}

void runs_release(run_list *runs)
{
    VEC_EACH (run, *runs)
        mem_free(run->program);
    VEC_RELEASE(*runs);
}

size_t runs_count_of(const run_list *runs, const char *program)
{
    size_t count = 0;
    VEC_EACH (run, *runs)
        count += text_equal(run->program, program);
    return count;
}

bool run_is_first_of_program(const run_list *runs, const struct run *run)
{
    const struct run *first = runs->items;
    while (!text_equal(first->program, run->program))
        first++;
    return first == run;
}

static int highest_first(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/*
 * A program that the baseline lacks may have been renamed. So the baseline's runs of programs that
 * are gone stand in for it, or else all its runs do. Taking the highest values keeps a script's
 * idle helpers out.
 */
static void take_stand_ins(struct comparison *comparison, const run_list *runs,
                           const run_list *baseline)
{
    numbers *before = &comparison->before;
    for (int takes_all = 0; before->count == 0 && takes_all < 2; takes_all++) {
        VEC_EACH (run, *baseline) {
            if (takes_all || runs_count_of(runs, run->program) == 0)
                VEC_ADD(*before, run->value);
        }
    }
    size_t share = MAX(baseline->count * comparison->after.count / runs->count, 1);
    qsort(before->items, before->count, sizeof *before->items, highest_first);
    before->count = MIN(before->count, share);
}

struct comparison comparison_of(const char *program, const run_list *runs, const run_list *baseline)
{
    struct comparison comparison = {0};
    VEC_EACH (run, *runs) {
        if (text_equal(run->program, program))
            VEC_ADD(comparison.after, run->value);
    }
    bool is_alone = comparison.after.count == runs->count;
    VEC_EACH (run, *baseline) {
        if (text_equal(run->program, program) || (is_alone && !run->program))
            VEC_ADD(comparison.before, run->value);
    }
    comparison.is_new = comparison.before.count == 0;
    if (comparison.is_new)
        take_stand_ins(&comparison, runs, baseline);
    if (program && *program && (!is_alone || comparison.is_new))
        comparison.program = program;
    return comparison;
}

void comparison_release(struct comparison *comparison)
{
    VEC_RELEASE(comparison->before);
    VEC_RELEASE(comparison->after);
}
