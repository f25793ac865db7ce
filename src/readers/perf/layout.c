#include "readers/perf/layout.h"

#include "model/rows.h"
#include "readers/perf/lines.h"
#include "readers/perf/words.h"

/* Messages may come before the first sample. Text with more such lines merely quotes perf. */
enum { MOST_LEADING_LINES = 20 };

struct survey {
    struct layout layout;
    bool has_samples, has_chains, has_banner;
    int leading_lines;
    bool awaits_frame;
    struct header last; /* only the lengths of its texts are still valid */
};

/*
 * Many logs have lines that look like a header. So the text must also have a frame, or else all the
 * usual fields.
 */
static bool is_convincing(const struct header *header, bool opens_text)
{
    struct frame_line frame;
    if (!header->is_sample)
        return header->anchor == ANCHOR_TIME || header->has_ids;
    if (header->anchor == ANCHOR_TIME)
        return header->frame.length > 0 ||
               (header->event.length > 0 && (header->has_ids || header->period != NULL_INT));
    /*
     * A bare address is weak evidence of a frame: hashes have 16 digits too, and tables have padded
     * numbers.
     */
    return parse_frame_line(header->frame, &frame) && is_surely_frame(header->frame) &&
           (frame.module.length > 0 || (opens_text && starts_with(header->frame, "  ")));
}

static bool confirms(struct bytes text, const struct header *header)
{
    struct frame_line frame;
    bool is_strong = header->anchor == ANCHOR_TIME || (header->has_ids && header->comm.length > 0);
    return is_surely_frame(text) || (is_strong && parse_frame_line(text, &frame) &&
                                     (starts_with(text, "\t") || frame.module.length > 0));
}

/* -F can give each type of event its own fields. */
static void note_sample(struct survey *survey, const struct header *header)
{
    if (!survey->has_samples)
        survey->layout.anchor = header->anchor;
    else if (header->anchor == ANCHOR_EVENT && header->has_ids && header->comm.length > 0)
        survey->layout.anchor = MAX(survey->layout.anchor, ANCHOR_EVENT);
    survey->has_samples = true;
    if (header->anchor == survey->layout.anchor && header->comm.length > 0 && !header->has_ids)
        survey->layout.lacks_ids = true;
}

static bool is_header(struct survey *survey, struct bytes text)
{
    if (survey->has_samples)
        return parse_header(text, (struct layout){MAX(survey->layout.anchor, ANCHOR_EVENT)},
                            &survey->last);
    if (parse_header(text, (struct layout){ANCHOR_EVENT}, &survey->last))
        return true;
    /* Within a chain, a source line has a frame after it, just as a header does. */
    struct source_line source;
    return !(survey->has_chains && parse_source_line(text, &source)) &&
           parse_header(text, (struct layout){ANCHOR_END}, &survey->last);
}

static void survey_line(struct survey *survey, struct bytes text)
{
    bool is_confirmed = survey->awaits_frame && confirms(text, &survey->last);
    survey->awaits_frame = false;
    if (is_confirmed) {
        note_sample(survey, &survey->last);
    } else if (starts_with(text, "\t") && is_surely_frame(text)) {
        survey->has_chains |= is_hex_field(take_first_field(&text), ADDRESS_WIDTH);
    } else if (text.length > 0 && !is_aside(text) && !is_trailer(text)) {
        survey->has_banner |= starts_with(text, "# captured on") && survey->leading_lines == 0;
        survey->awaits_frame = is_header(survey, text);
        if (survey->awaits_frame && is_convincing(&survey->last, survey->leading_lines == 0))
            note_sample(survey, &survey->last);
        survey->leading_lines += !starts_with(text, "#") && !survey->has_chains;
    }
}

bool layout_survey(struct bytes head, struct layout *layout)
{
    struct survey survey = {0};
    struct lines lines;
    struct line line;
    lines_of_bytes(&lines, head);
    while (
        (survey.has_samples || survey.has_banner || survey.leading_lines <= MOST_LEADING_LINES) &&
        lines_next(&lines, &line) && (line.is_whole || !survey.has_samples))
        survey_line(&survey, line.text);
    *layout = survey.layout;
    if (survey.has_chains && !survey.has_samples)
        layout->anchor = ANCHOR_NONE;
    return survey.has_samples || survey.has_chains || survey.has_banner;
}
