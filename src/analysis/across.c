#include "analysis/across.h"

#include "analysis/identity.h"
#include "containers/intern.h"

#include <inttypes.h>

/*
 * Gives similar items the same number, from 0 in the order first seen. Items of one process stay
 * apart: a process's second item with a key matches another process's second item with that key.
 */
struct matcher {
    struct interner groups, kinds; /* a kind is a key in one process */
    VEC(size_t) seen;              /* by a kind's id, less 1 */
    struct buf key;                /* for the caller to fill */
};

/* Empties the key. */
static size_t match(struct matcher *matcher, struct cell process_id)
{
    struct buf *key = &matcher->key;
    size_t length = key->length;
    buf_printf(key, "\n%" PRId64, process_id.integer);
    uint32_t kind = interner_add(&matcher->kinds, key->data, key->length);
    if (kind > matcher->seen.count)
        VEC_ADD(matcher->seen, 0);
    buf_truncate(key, length);
    buf_printf(key, "\n%zu", matcher->seen.items[kind - 1]++);
    uint32_t group = interner_add(&matcher->groups, key->data, key->length);
    buf_truncate(key, 0);
    return group - 1;
}

static void matcher_release(struct matcher *matcher)
{
    interner_release(&matcher->groups);
    interner_release(&matcher->kinds);
    VEC_RELEASE(matcher->seen);
    buf_release(&matcher->key);
}

/* Matches findings such as how the recorder was set up, for which one remedy serves every
 * service. */
static bool is_about_the_recording(const struct finding *finding)
{
    return !finding->cause_key && !finding->place && !finding->file &&
           finding->start_ns.type == CELL_NULL;
}

static size_t match_cause(struct matcher *causes, const struct finding *lead)
{
    bool names_service = lead->service && !is_about_the_recording(lead);
    buf_printf(&causes->key, "%s\n%s", names_service ? lead->service : "", lead->identity);
    return match(causes, lead->process_id);
}

static size_t match_finding(struct matcher *findings, const struct finding *finding)
{
    const char *span = finding_span_name(finding);
    buf_printf(&findings->key, "%s\n%s\n%s", finding->rule, finding->identity, span ? span : "");
    return match(findings, finding->process_id);
}

static bool is_worse(const struct finding *a, const struct finding *b)
{
    return a->severity != b->severity ? a->severity > b->severity
                                      : finding_lost_ns(a) > finding_lost_ns(b);
}

/* The worst process's findings come first and are kept, so that they tell one story. */
static void drop_repeats(struct cause *cause)
{
    struct matcher matcher = {0};
    const struct finding **kept = cause->findings.items;
    int64_t worst_process = kept[0]->process_id.integer;
    size_t count = 0;
    VEC_EACH (finding, cause->findings) {
        size_t at = match_finding(&matcher, *finding);
        if (at == count)
            kept[count++] = *finding;
        else if (kept[at]->process_id.integer != worst_process && is_worse(*finding, kept[at]))
            kept[at] = *finding;
    }
    cause->findings.count = count;
    matcher_release(&matcher);
}

static void absorb(struct cause *cause, struct cause *lesser)
{
    cause->lost_ns += lesser->lost_ns;
    VEC_ABSORB(cause->findings, lesser->findings);
    VEC_ABSORB(cause->process_ids, lesser->process_ids);
}

void causes_merge_across_processes(struct report *report)
{
    struct matcher matcher = {0};
    struct cause *merged = report->causes.items;
    size_t count = 0;
    VEC_EACH (cause, report->causes) {
        size_t at = match_cause(&matcher, cause->findings.items[0]);
        if (at == count)
            merged[count++] = *cause;
        else
            absorb(&merged[at], cause);
    }
    report->causes.count = count;
    VEC_EACH (cause, report->causes)
        drop_repeats(cause);
    matcher_release(&matcher);
}
