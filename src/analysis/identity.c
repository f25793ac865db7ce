#include "analysis/identity.h"

#include "text/shorten.h"

#include <inttypes.h>
#include <string.h>

/* A key reads "cause at site". What follows a tab means something only within its process. */
static void add_stable_key(struct buf *out, const char *cause_key)
{
    static const char joint[] = " at ";
    struct buf key = {0};
    buf_add(&key, cause_key, strcspn(cause_key, "\t"));
    const char *cause = buf_string(&key), *at = strstr(cause, joint);
    const char *site = at ? at + strlen(joint) : cause;
    buf_add(out, cause, (size_t)(site - cause));
    stable_path(out, site);
    buf_release(&key);
}

static void add_stable_place(struct buf *out, const struct finding *finding)
{
    if (finding->file) {
        buf_add_string(out, " at ");
        stable_path(out, finding->file);
        if (finding->line.type == CELL_INTEGER)
            buf_printf(out, ":%" PRId64, finding->line.integer);
    } else if (finding->place) {
        buf_printf(out, " at %s", finding->place);
    }
}

const char *finding_span_name(const struct finding *finding)
{
    bool has_span = grid_get(finding->rows, finding->row, "span_id").type != CELL_NULL;
    return has_span ? grid_get(finding->rows, finding->row, "name").text : NULL;
}

void finding_add_identity(struct buf *out, const struct finding *finding)
{
    if (finding->cause_key) {
        add_stable_key(out, finding->cause_key);
    } else {
        buf_printf(out, "%s.%s", finding->analyzer, finding->rule);
        add_stable_place(out, finding);
        if (finding_span_name(finding))
            buf_printf(out, " of %s", finding_span_name(finding));
    }
    if (finding->runtime)
        buf_printf(out, " in runtime %s", finding->runtime);
}
