/* The output formats, and the renderers of a report. */
#pragma once

#include "analysis/report.h"
#include "containers/buf.h"

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_JUNIT,
    FORMAT_GITHUB,
    FORMAT_FOLDED,
    FORMAT_PPROF,
    FORMAT_PERFETTO,
    FORMAT_SVG
};

struct style {
    bool verbose;
    bool colour;
    const char *inputs; /* as a shell would take them, for commands that are ready to paste */
    const char *title;  /* of a page */
};

void report_add_text(struct buf *out, const struct report *report, struct style style);
void report_add_markdown(struct buf *out, const struct report *report, struct style style);
void report_add_json(struct buf *out, const struct report *report);

/* Writes the finding's facts as the JSON object that a report has. */
void finding_add_facts(struct buf *out, const struct finding *finding);
