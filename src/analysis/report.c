#include "analysis/report.h"

#include "base/sort.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

const char *const severity_names[] = {"info", "warning", "critical", NULL};

bool column_is_instant(const char *name)
{
    return text_ends_with(name, "start_ns") || text_equal(name, "end_ns") ||
           text_equal(name, "ts_ns");
}

static bool has_line(const char *lines, const char *wanted)
{
    size_t length = strlen(wanted);
    for (const char *at = lines; at; at = strchr(at, '\n')) {
        at += *at == '\n';
        if (strncmp(at, wanted, length) == 0 && (at[length] == '\n' || !at[length]))
            return true;
    }
    return false;
}

static bool explains(const struct finding *earlier, const struct finding *later)
{
    if (!later->cause_key || earlier->process_id.integer != later->process_id.integer ||
        !text_equal(earlier->runtime, later->runtime))
        return false;
    return text_equal(earlier->cause_key, later->cause_key) ||
           has_line(earlier->absorbs, later->cause_key);
}

static struct cause *cause_of(struct report *report, const struct finding *finding)
{
    VEC_EACH (cause, report->causes) {
        VEC_EACH (earlier, cause->findings) {
            if (explains(*earlier, finding))
                return cause;
        }
    }
    VEC_PUSH(report->causes, .severity = SEVERITY_INFO);
    return VEC_LAST(report->causes);
}

static void sort_worst_first(struct report *report)
{
    struct cause *causes = report->causes.items;
    for (size_t sorted = 1; sorted < report->causes.count; sorted++) {
        struct cause next = causes[sorted];
        size_t at = sorted;
        for (; at > 0; at--) {
            int order = COMPARE(next.severity, causes[at - 1].severity);
            if (order < 0 || (order == 0 && next.worst_ns <= causes[at - 1].worst_ns))
                break;
            causes[at] = causes[at - 1];
        }
        causes[at] = next;
    }
}

/* Analyzers run from causes to symptoms, so the earliest finding leads, unless it is a mere info.
 */
static void add_to_cause(struct cause *cause, const struct finding *finding)
{
    VEC_ADD(cause->findings, finding);
    if (cause->severity == SEVERITY_INFO && finding->severity > SEVERITY_INFO) {
        *VEC_LAST(cause->findings) = cause->findings.items[0];
        cause->findings.items[0] = finding;
    }
    cause->severity = MAX(cause->severity, finding->severity);
    cause->worst_ns = fmax(cause->worst_ns, finding->dur_ns.real);
}

void report_merge_findings(struct report *report)
{
    VEC_EACH (section, report->sections) {
        VEC_EACH (finding, section->findings)
            add_to_cause(cause_of(report, finding), finding);
    }
    sort_worst_first(report);
}

const char *report_own_advice(const struct report *report, const struct finding *finding)
{
    const struct grid *phrases = &report->phrases;
    for (size_t row = 0; row < grid_rows(phrases); row++) {
        if (grid_get(phrases, row, "process_id").integer == finding->process_id.integer &&
            text_equal(grid_get(phrases, row, "topic").text, finding->rule))
            return grid_get(phrases, row, "phrase").text;
    }
    return NULL;
}

static void add_word(struct buf *out, const struct grid *words, const char *word, size_t length)
{
    for (size_t row = 0; row < grid_rows(words); row++) {
        const char *topic = grid_get(words, row, "topic").text;
        const char *phrase = grid_get(words, row, "phrase").text;
        if (strlen(topic) == length && strncasecmp(topic, word, length) == 0) {
            buf_add_char(out, isupper((unsigned char)*word) ? (char)toupper((unsigned char)*phrase)
                                                            : *phrase);
            buf_add_string(out, phrase + 1);
            return;
        }
    }
    buf_add(out, word, length);
}

void report_reword(const struct report *report, struct buf *text)
{
    struct buf reworded = {0};
    for (const char *at = buf_string(text); *at;) {
        size_t length = MAX(strcspn(at, " ,"), 1);
        add_word(&reworded, &report->words, at, length);
        at += length;
    }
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
    grid_release(&section->finding_rows);
    mem_free(section->unmeasured);
}

void report_release(struct report *report)
{
    VEC_EACH (section, report->sections)
        section_release(section);
    VEC_EACH (cause, report->causes)
        VEC_RELEASE(cause->findings);
    VEC_RELEASE(report->sections);
    VEC_RELEASE(report->causes);
    grid_release(&report->inputs);
    grid_release(&report->problems);
    grid_release(&report->processes);
    grid_release(&report->phrases);
    grid_release(&report->words);
}
