/* A gate's outcome for people. Failures come first. */
#include "output/gate.h"

#include "output/cells.h"
#include "output/layout.h"
#include "output/markdown.h"

enum grade { GRADE_FAIL, GRADE_WARN, GRADE_SKIP, GRADE_PASS, GRADE_COUNT };

static const struct {
    const char *word, *tally, *colour;
} grades[] = {
    {"FAIL", "failed", COLOUR_RED},
    {"WARN", "warned", COLOUR_YELLOW},
    {"SKIP", "skipped", COLOUR_CYAN},
    {"PASS", "passed", COLOUR_GREEN},
};

static enum grade grade_of(const struct result *result)
{
    if (result_fails(result))
        return GRADE_FAIL;
    if (result_warns(result))
        return GRADE_WARN;
    return result->outcome == OUTCOME_SKIPPED ? GRADE_SKIP : GRADE_PASS;
}

typedef VEC(const struct result *) result_list;

static result_list worst_first(const struct gate *gate)
{
    result_list sorted = {0};
    for (enum grade grade = 0; grade < GRADE_COUNT; grade++) {
        VEC_EACH (result, gate->results) {
            if (grade_of(result) == grade)
                VEC_ADD(sorted, result);
        }
    }
    return sorted;
}

void gate_add_tally(struct buf *out, const struct gate *gate)
{
    const char *separator = "";
    for (enum grade grade = 0; grade < GRADE_COUNT; grade++) {
        size_t count = 0;
        VEC_EACH (result, gate->results)
            count += grade_of(result) == grade;
        if (count > 0) {
            buf_printf(out, "%s%zu %s", separator, count, grades[grade].tally);
            separator = ", ";
        }
    }
    buf_printf(out, "; %zu run%s judged", gate->processes, gate->processes == 1 ? "" : "s");
}

void offender_add(struct buf *out, const struct offender *offender)
{
    struct finding finding = {.place = offender->place, .file = offender->file};
    if (offender->line > 0)
        finding.line = cell_integer(offender->line);
    buf_add_string(out, offender->message);
    if (offender->place || offender->file) {
        buf_add_string(out, " In ");
        finding_add_where(out, &finding);
        buf_add_char(out, '.');
    }
}

static void add_text_result(struct buf *out, const struct result *result, struct style style)
{
    enum { INDENT = 6 };
    struct buf line = {0};
    layout_colour(out, style.colour ? grades[grade_of(result)].colour : NULL,
                  grades[grade_of(result)].word);
    buf_add_string(out, "  ");
    buf_printf(&line, "%s: %s", result->budget->name, result->summary);
    layout_wrap(out, line.data, INDENT);
    VEC_EACH (offender, result->offenders) {
        buf_truncate(&line, 0);
        offender_add(&line, offender);
        buf_printf(out, "%*s- ", INDENT, "");
        layout_wrap(out, buf_string(&line), INDENT + 2);
    }
    buf_release(&line);
}

void gate_add_text(struct buf *out, const struct gate *gate, struct style style)
{
    result_list results = worst_first(gate);
    VEC_EACH (result, results)
        add_text_result(out, *result, style);
    buf_add_string(out, "\nBudgets: ");
    gate_add_tally(out, gate);
    buf_add_char(out, '\n');
    VEC_RELEASE(results);
}

static void add_markdown_offenders(struct buf *out, const struct result *result)
{
    if (result->offenders.count == 0)
        return;
    buf_add_string(out, "\n### ");
    markdown_add_text(out, result->budget->name);
    buf_add_string(out, "\n\n");
    VEC_EACH (offender, result->offenders) {
        struct buf line = {0};
        offender_add(&line, offender);
        buf_add_string(out, "- ");
        markdown_add_text(out, buf_string(&line));
        buf_add_char(out, '\n');
        buf_release(&line);
    }
}

void gate_add_markdown(struct buf *out, const struct gate *gate)
{
    result_list results = worst_first(gate);
    buf_add_string(out, "## Performance budgets: ");
    gate_add_tally(out, gate);
    buf_add_string(out, "\n\n| Result | Budget | Value |\n|---|---|---|\n");
    VEC_EACH (result, results) {
        enum grade grade = grade_of(*result);
        buf_printf(out, grade == GRADE_FAIL ? "| **%s** " : "| %s ", grades[grade].word);
        markdown_add_cell(out, (*result)->budget->name);
        markdown_add_cell(out, (*result)->summary);
        markdown_end_row(out);
    }
    VEC_EACH (result, results)
        add_markdown_offenders(out, *result);
    VEC_RELEASE(results);
}
