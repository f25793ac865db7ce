#include "analysis/report.h"

#include "analysis/across.h"
#include "containers/intern.h"
#include "containers/sort.h"
#include "text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const severity_names[] = {"info", "warning", "critical", NULL};

/* For each cause key of a process and runtime, the first cause that explains it. */
struct cause_index {
    struct interner keys;
    VEC(size_t) causes; /* by a key's id, less 1 */
    struct buf scratch;
};

#define NO_CAUSE SIZE_MAX

/* Valid until the next call. */
static size_t *cause_slot(struct cause_index *index, const struct finding *finding, const char *key,
                          size_t length)
{
    struct buf *whole = &index->scratch;
    buf_truncate(whole, 0);
    buf_add(whole, &finding->process_id.integer, sizeof finding->process_id.integer);
    if (finding->runtime)
        buf_printf(whole, "=%s", finding->runtime);
    buf_add_char(whole, '\0');
    buf_add(whole, key, length);
    uint32_t id = interner_add(&index->keys, whole->data, whole->length);
    if (id > index->causes.count)
        VEC_ADD(index->causes, NO_CAUSE);
    return &index->causes.items[id - 1];
}

static size_t cause_of(struct report *report, struct cause_index *index,
                       const struct finding *finding)
{
    const char *key = finding->cause_key;
    size_t cause = key ? *cause_slot(index, finding, key, strlen(key)) : NO_CAUSE;
    if (cause != NO_CAUSE)
        return cause;
    cause = report->causes.count;
    VEC_PUSH(report->causes, .severity = SEVERITY_INFO, .arrival = cause);
    if (finding->process_id.type == CELL_INTEGER)
        VEC_ADD(VEC_LAST(report->causes)->process_ids, finding->process_id.integer);
    return cause;
}

static void claim(size_t *slot, size_t cause)
{
    *slot = MIN(*slot, cause);
}

/* Later findings join this cause if they have this finding's key, or a key that it absorbs. */
static void claim_keys(struct cause_index *index, const struct finding *finding, size_t cause)
{
    if (finding->cause_key)
        claim(cause_slot(index, finding, finding->cause_key, strlen(finding->cause_key)), cause);
    for (const char *line = finding->absorbs; line;) {
        size_t length = strcspn(line, "\n");
        claim(cause_slot(index, finding, line, length), cause);
        line = line[length] ? line + length + 1 : NULL;
    }
}

static int worst_first(const void *first, const void *second)
{
    const struct cause *a = first, *b = second;
    if (a->severity != b->severity)
        return COMPARE(b->severity, a->severity);
    if (a->is_endless != b->is_endless)
        return COMPARE(b->is_endless, a->is_endless);
    int order = COMPARE(b->lost_ns, a->lost_ns);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static void rank_causes(struct report *report)
{
    if (report->causes.count > 1)
        qsort(report->causes.items, report->causes.count, sizeof(struct cause), worst_first);
}

double finding_lost_ns(const struct finding *finding)
{
    return fmax(finding->dur_ns.real, finding->lost_ns.real);
}

/* Analyzers run from causes to symptoms, so the earliest finding leads, unless it is an info. */
static void add_to_cause(struct cause *cause, const struct finding *finding)
{
    VEC_ADD(cause->findings, finding);
    if (cause->severity == SEVERITY_INFO && finding->severity > SEVERITY_INFO) {
        *VEC_LAST(cause->findings) = cause->findings.items[0];
        cause->findings.items[0] = finding;
    }
    cause->severity = MAX(cause->severity, finding->severity);
    cause->is_endless |= grid_get(finding->rows, finding->row, "is_endless").integer != 0;
    cause->lost_ns = fmax(cause->lost_ns, finding_lost_ns(finding));
}

static void word_cause(struct cause *cause)
{
    const char *lead = cause->findings.items[0]->message;
    struct buf message = {0};
    buf_add_string(&message, lead ? lead : "");
    if (cause->process_ids.count > 1)
        buf_printf(&message, " Found in %zu processes; this is process %" PRId64 ", the worst.",
                   cause->process_ids.count, cause->process_ids.items[0]);
    cause->message = buf_detach(&message);
}

void report_merge_findings(struct report *report)
{
    struct cause_index index = {0};
    VEC_EACH (section, report->sections) {
        VEC_EACH (finding, section->findings) {
            size_t cause = cause_of(report, &index, finding);
            add_to_cause(&report->causes.items[cause], finding);
            claim_keys(&index, finding, cause);
        }
    }
    rank_causes(report);
    if (report->several_processes) {
        causes_merge_across_processes(report);
        rank_causes(report);
    }
    VEC_EACH (cause, report->causes)
        word_cause(cause);
    interner_release(&index.keys);
    VEC_RELEASE(index.causes);
    buf_release(&index.scratch);
}

bool column_is_fact(const char *name)
{
    static const char *const others[] = {"rule",  "severity", "says",      "message", "advice",
                                         "brief", "place",    "cause_key", "absorbs", "explain"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_equal(name, others[i]))
            return false;
    }
    return true;
}

void report_reword(const struct report *report, struct buf *text)
{
    struct buf reworded = {0};
    reworded_add(&reworded, buf_string(text), text->length, report->vocabulary->nouns);
    buf_release(text);
    *text = reworded;
}

void report_list_metrics(const struct report *report, struct grid *list)
{
    struct buf name = {0};
    grid_add_column(list, "name");
    grid_add_column(list, "value");
    VEC_EACH (section, report->sections) {
        for (size_t i = 0; i < section->metrics.columns.count; i++) {
            buf_truncate(&name, 0);
            buf_printf(&name, "%s.%s", section->name, section->metrics.columns.items[i]);
            grid_add_cell(list, cell_text(name.data));
            grid_add_cell(list, section->metrics.cells.items[i]);
        }
    }
    buf_release(&name);
}

void text_pool_release(text_pool *pool)
{
    VEC_EACH (text, *pool)
        mem_free(*text);
    VEC_RELEASE(*pool);
}

static void section_release(struct section *section)
{
    VEC_EACH (table, section->tables) {
        mem_free(table->sql);
        grid_release(&table->grid);
        VEC_RELEASE(table->shown);
        VEC_RELEASE(table->notes);
    }
    VEC_RELEASE(section->tables);
    VEC_RELEASE(section->findings);
    grid_release(&section->metrics);
    grid_release(&section->text);
    VEC_EACH (rows, section->finding_rows)
        grid_release(rows);
    VEC_RELEASE(section->finding_rows);
    text_pool_release(&section->sentences);
    mem_free(section->unmeasured);
}

void report_release(struct report *report)
{
    VEC_EACH (section, report->sections)
        section_release(section);
    VEC_EACH (cause, report->causes) {
        VEC_RELEASE(cause->findings);
        VEC_RELEASE(cause->process_ids);
        mem_free(cause->message);
    }
    VEC_RELEASE(report->sections);
    VEC_RELEASE(report->causes);
    grid_release(&report->inputs);
    grid_release(&report->problems);
    grid_release(&report->processes);
    grid_release(&report->conditions);
}
