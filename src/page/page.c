/*
 * Fills the slots of assets/page.html. Findings and tables are markup, so they can be read where
 * scripts are off. The pictures' data is JSON, deflated and then in base64: small, and inert.
 */
#include "page/page.h"

#include "base/embedded.h"
#include "output/html.h"
#include "page/heat_map.h"
#include "text/text.h"

#include <string.h>

#define ASSETS "src/page/assets/"

struct page {
    const struct report *report;
    struct style style;
    struct pictures *pictures;
};

static void add_base64(struct buf *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        size_t taken = MIN(length - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < taken ? bytes[at + i] : 0);
        char quartet[] = "====";
        for (size_t i = 0; i <= taken; i++)
            quartet[i] = digits[group >> (18 - 6 * i) & 63];
        buf_add(out, quartet, 4);
    }
}

static void add_data(struct buf *out, const struct page *page)
{
    const struct buf *data = pictures_finish(page->pictures, page->report);
    add_base64(out, (const uint8_t *)data->data, data->length);
}

static void add_assets(struct buf *out, const char *suffix)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (text_starts_with(file->path, ASSETS) && text_ends_with(file->path, suffix))
            buf_add(out, file->text, file->length);
    }
}

static void add_style(struct buf *out, const struct page *page)
{
    add_assets(out, ".css");
}

static void add_script(struct buf *out, const struct page *page)
{
    add_assets(out, ".js");
}

static void add_title(struct buf *out, const struct page *page)
{
    html_add_text(out, page->style.title);
}

static void add_inputs(struct buf *out, const struct page *page)
{
    html_add_text(out, page->style.inputs);
}

static void add_summary(struct buf *out, const struct page *page)
{
    html_add_summary(out, page->report);
}

/* The queries of a comparison or a fleet read tables that exist only while it is made. */
static enum html_kind kind_of(const struct page *page)
{
    return page->pictures->model ? HTML_RUNNABLE : HTML_PLAIN;
}

static void add_findings(struct buf *out, const struct page *page)
{
    html_add_findings(out, page->report, page->style, kind_of(page));
}

static void add_sections(struct buf *out, const struct page *page)
{
    html_add_sections(out, page->report, kind_of(page));
}

static void add_heat_maps(struct buf *out, const struct page *page)
{
    heat_maps_add(out, &page->pictures->heat);
}

/* Each marker is a comment in its language where possible, so the template is a valid page. */
static const struct slot {
    const char *marker;
    void (*fill)(struct buf *out, const struct page *page);
} slots[] = {
    {"/*style*/", add_style},
    {"/*script*/", add_script},
    {"{{title}}", add_title},
    {"{{inputs}}", add_inputs},
    {"{{data}}", add_data},
    {"<!--summary-->", add_summary},
    {"<!--findings-->", add_findings},
    {"<!--heat-->", add_heat_maps},
    {"<!--sections-->", add_sections},
};

void page_add(struct buf *out, const struct report *report, struct style style,
              struct pictures *pictures)
{
    struct page page = {report, style, pictures};
    for (const char *at = embedded_file(ASSETS "page.html")->text; *at;) {
        const struct slot *slot = slots;
        while (slot < slots + COUNT_OF(slots) && !text_starts_with(at, slot->marker))
            slot++;
        if (slot < slots + COUNT_OF(slots)) {
            slot->fill(out, &page);
            at += strlen(slot->marker);
        } else {
            buf_add_char(out, *at++);
        }
    }
}
