#include "commands/path_options.h"

#include "model/mask.h"
#include "text/secrets.h"
#include "text/suggest.h"

static bool parse_patterns(const struct arguments *arguments, enum option option,
                           frame_patterns *patterns, struct error *err)
{
    VEC_EACH (text, arguments->values[option]) {
        struct regex *pattern = regex_new(*text, err);
        if (!pattern)
            return option_blame(option, err);
        VEC_ADD(*patterns, pattern);
    }
    return true;
}

bool parse_path_options(const struct arguments *arguments, struct path_query *query,
                        struct path_filter *filter, struct error *err)
{
    const char *source = option_value(arguments, OPTION_SOURCE);
    size_t index = 0;
    if (source && !name_lookup(path_source_names, source, "source", &index, err))
        return false;
    query->source = source ? (enum path_source)(index + 1) : PATHS_DEFAULT;
    query->event = option_value(arguments, OPTION_EVENT);
    return parse_patterns(arguments, OPTION_FOCUS, &filter->focus, err) &&
           parse_patterns(arguments, OPTION_IGNORE, &filter->ignore, err) &&
           parse_patterns(arguments, OPTION_HIDE, &filter->hide, err);
}

static bool parse_id(const struct arguments *arguments, enum option option, struct scope_number *id,
                     struct error *err)
{
    const char *text = option_value(arguments, option);
    id->is_given = text != NULL;
    return !text || integer_parse(text, &id->value) ||
           FAIL(err, STATUS_USAGE, "%s: '%s' is not an id", option_name(option), text);
}

bool parse_scope(const struct arguments *arguments, struct scope *scope, struct error *err)
{
    /* `--task 1 --task 2` looks like a request for both, so taking the last would mislead. */
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_in(SCOPE_OPTIONS, option) && arguments->values[option].count > 1)
            return FAIL(err, STATUS_USAGE, "give %s once", option_name(option));
    }
    const char *least_poll = option_value(arguments, OPTION_MIN_POLL);
    double least_ns = 0;
    if (least_poll && !quantity_parse_as(least_poll, UNIT_NS, &least_ns, err))
        return option_blame(OPTION_MIN_POLL, err);
    *scope = (struct scope){.least_poll_ns = {least_poll != NULL, (int64_t)least_ns},
                            .spawn_loc = option_value(arguments, OPTION_SPAWN_LOC),
                            .span = option_value(arguments, OPTION_SPANS)};
    return parse_id(arguments, OPTION_WORKER, &scope->worker_id, err) &&
           parse_id(arguments, OPTION_TASK, &scope->task_id, err) &&
           parse_id(arguments, OPTION_POLL, &scope->poll_id, err);
}

bool open_for_paths(struct dataset *dataset, struct invocation *invocation,
                    const struct path_query *query, struct error *err)
{
    struct dataset_request request = dataset_operands(invocation, 0);
    request.unread = 1U << OPTIONAL_WAKES;
    if (query->source != PATHS_BLOCKED)
        request.unread |= 1U << OPTIONAL_WAITS;
    if (!option_given(&invocation->arguments, OPTION_SPANS))
        request.unread |= 1U << OPTIONAL_SPAN_FIELDS;
    /* A critical path leads through polls outside the window. */
    request.only_clips = query->source == PATHS_WAITING;
    if (!dataset_open(dataset, invocation, request, err))
        return false;
    if (query->source == PATHS_BLOCKED)
        add_waits_as_switches(&dataset->view.model);
    return true;
}

void mask_for_paths(struct model *model, struct path_query *query)
{
    model_mask_names(model);
    if (!query->event)
        return;
    struct buf event = {0};
    secrets_mask(&event, query->event);
    query->event = model_text(model, model_string(model, buf_string(&event)));
    buf_release(&event);
}
