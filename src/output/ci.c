/* A gate's outcome for CI systems: JUnit XML, and GitHub's workflow commands. */
#include "containers/intern.h"
#include "output/gate.h"
#include "output/html.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void add_attribute(struct buf *out, const char *name, const char *value)
{
    buf_printf(out, " %s=\"", name);
    html_add_text(out, value);
    buf_add_char(out, '"');
}

static void add_xml_details(struct buf *out, const struct result *result)
{
    buf_add_string(out, result_warns(result) ? "warning: " : "");
    html_add_text(out, result->summary);
    VEC_EACH (offender, result->offenders) {
        struct buf line = {0};
        offender_add(&line, offender);
        buf_add_char(out, '\n');
        html_add_text(out, buf_string(&line));
        buf_release(&line);
    }
}

/* GitLab shows only the first test of a name, so later ones are numbered. */
static void add_unique_name(struct buf *out, struct interner *taken, const char *wanted)
{
    struct buf name = {0};
    buf_add_string(&name, wanted);
    for (size_t number = 2; interner_find(taken, buf_string(&name), name.length); number++) {
        buf_truncate(&name, 0);
        buf_printf(&name, "%s (%zu)", wanted, number);
    }
    interner_add(taken, buf_string(&name), name.length);
    add_attribute(out, "name", buf_string(&name));
    buf_release(&name);
}

/* A budget that was not measured is a failure, not an error: the tool did its job. */
static void add_test_case(struct buf *out, struct interner *names, const struct result *result)
{
    const char *element = result_fails(result)                 ? "failure"
                          : result->outcome == OUTCOME_SKIPPED ? "skipped"
                                                               : "system-out";
    buf_add_string(out, "    <testcase classname=\"t9.gate\"");
    add_unique_name(out, names, result->budget->name);
    buf_printf(out, ">\n      <%s", element);
    if (result_fails(result) || result->outcome == OUTCOME_SKIPPED)
        add_attribute(out, "message", result->summary);
    if (result_fails(result))
        add_attribute(out, "type", result->outcome == OUTCOME_BROKEN ? "broken" : "not_measured");
    buf_add_char(out, '>');
    add_xml_details(out, result);
    buf_printf(out, "</%s>\n    </testcase>\n", element);
}

void gate_add_junit(struct buf *out, const struct gate *gate)
{
    struct interner names = {0};
    size_t skipped = 0;
    VEC_EACH (result, gate->results)
        skipped += result->outcome == OUTCOME_SKIPPED;
    buf_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
               "  <testsuite name=\"t9 gate\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
               "skipped=\"%zu\">\n"
               "    <properties><property name=\"runs\" value=\"%zu\"/></properties>\n",
               gate->results.count, gate_failures(gate), skipped, gate->processes);
    VEC_EACH (result, gate->results)
        add_test_case(out, &names, result);
    interner_release(&names);
    buf_add_string(out, "    <system-out>Budgets: ");
    gate_add_tally(out, gate);
    buf_add_string(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
}

static void add_percent_encoded(struct buf *out, const char *text, const char *special)
{
    struct buf safe = {0};
    text_add_escaped(&safe, text);
    for (const char *at = buf_string(&safe); *at; at++)
        buf_printf(out, strchr(special, *at) ? "%%%02X" : "%c", *at);
    buf_release(&safe);
}

/*
 * GitHub wants a path from the repository's root, but a trace has the path that the compiler saw.
 * That path starts with the build's directory, or under Go's -trimpath with the module's name.
 */
static const char *path_in_checkout(const char *path)
{
    if (*path != '/' && !text_ends_with(path, ".go"))
        return path;
    for (const char *rest = path; *rest; rest += strcspn(rest, "/")) {
        rest += strspn(rest, "/");
        if (access(rest, F_OK) == 0)
            return rest;
    }
    return NULL;
}

/* A library's path may end like one of the project's own paths, as src/lib.rs does. */
static const char *source_in_checkout(const struct offender *offender)
{
    return offender->file && !offender->is_in_library ? path_in_checkout(offender->file) : NULL;
}

static void add_annotation(struct buf *out, const struct result *result,
                           const struct offender *offender)
{
    const struct yaml *budget = result->budget->node;
    const char *source = offender ? source_in_checkout(offender) : NULL;
    const char *file = source ? source : path_in_checkout(budget->file);
    struct buf message = {0};
    buf_printf(&message, "%s: %s", result->budget->name, result->summary);
    if (offender) {
        buf_add_string(&message, ". ");
        offender_add(&message, offender);
    }
    buf_printf(out, "::%s file=",
               result_fails(result)   ? "error"
               : result_warns(result) ? "warning"
                                      : "notice");
    add_percent_encoded(out, file ? file : budget->file, "%:,");
    buf_printf(out,
               ",line=%" PRId64 ",title=", source ? MAX(offender->line, 1) : (int64_t)budget->line);
    add_percent_encoded(out, result->budget->name, "%:,");
    buf_add_string(out, "::");
    add_percent_encoded(out, message.data, "%");
    buf_add_char(out, '\n');
    buf_release(&message);
}

void gate_add_github(struct buf *out, const struct gate *gate)
{
    VEC_EACH (result, gate->results) {
        if ((result->outcome != OUTCOME_PASSED || result_warns(result)) &&
            result->offenders.count == 0)
            add_annotation(out, result, NULL);
        VEC_EACH (offender, result->offenders)
            add_annotation(out, result, offender);
    }
    buf_add_string(out, "Budgets: ");
    gate_add_tally(out, gate);
    buf_add_char(out, '\n');
}
