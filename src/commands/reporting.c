#include "commands/reporting.h"

#include "load/load.h"
#include "page/page.h"
#include "text/secrets.h"
#include "text/shell.h"

#include <stdlib.h>
#include <string.h>

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, since the order of the arguments must not change the output. */
static void add_inputs(struct buf *out, const struct arguments *arguments)
{
    words inputs = {0};
    VEC_EACH (operand, arguments->operands)
        VEC_ADD(inputs, *operand);
    if (inputs.count > 1)
        qsort(inputs.items, inputs.count, sizeof(const char *), by_text);
    VEC_EACH (input, inputs)
        shell_add_word(out, *input);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        VEC_EACH (value, arguments->values[option]) {
            if (option_is_in(INPUT_OPTIONS & ~RESOURCE_OPTIONS, option) && **value) {
                buf_printf(out, " %s", option_name(option));
                shell_add_word(out, *value);
            }
        }
    }
    VEC_RELEASE(inputs);
}

static void add_title(struct buf *out, const words *operands, const struct report *report)
{
    const char *first = operands->items[0];
    if (report->is_story) {
        secrets_mask(out, first);
        buf_add_string(out, " → ");
        secrets_mask(out, *VEC_LAST(*operands));
        return;
    }
    VEC_EACH (operand, *operands)
        first = strcmp(*operand, first) < 0 ? *operand : first;
    secrets_mask(out, input_display_name(first));
    if (operands->count > 1)
        buf_printf(out, " and %zu more", operands->count - 1);
}

bool write_report(const struct invocation *invocation, const struct report *report,
                  struct pictures *pictures, struct error *err)
{
    struct buf inputs = {0}, title = {0};
    add_title(&title, &invocation->arguments.operands, report);
    add_inputs(&inputs, &invocation->arguments);
    bool ok = true;
    VEC_EACH (destination, invocation->destinations) {
        struct style style = destination_style(invocation, *destination);
        struct buf text = {0};
        style.inputs = buf_string(&inputs);
        style.title = buf_string(&title);
        if (destination->format == FORMAT_JSON)
            report_add_json(&text, report);
        else if (destination->format == FORMAT_HTML)
            page_add(&text, report, style, pictures);
        else if (destination->format == FORMAT_MARKDOWN)
            report_add_markdown(&text, report, style);
        else
            report_add_text(&text, report, style);
        ok = destination_write(*destination, &text, err);
        if (!ok)
            break;
    }
    buf_release(&inputs);
    buf_release(&title);
    return ok;
}
