#include "derive/frames/recognise.h"

#include "text/shorten.h"

#include <string.h>

/* What the rules say of one function. Each is 1 + the index of the first that fits, or 0. */
struct function {
    uint32_t wait, handler;
    bool is_send, wraps_primitive;
};

struct recogniser {
    struct model *model;
    struct frame_rules *rules;
    struct libraries *libraries;
    struct interner function_keys;
    VEC(struct function) functions;
    VEC(const struct frame *) frames; /* of the stack at hand, from the leaf */
    struct buf text;
};

static uint32_t first_fit(library_rules *rules, const struct model *model,
                          const struct frame *frame)
{
    VEC_EACH (rule, *rules) {
        if (frame_rule_matches(&rule->frame, model, frame))
            return (uint32_t)(rule - rules->items) + 1;
    }
    return 0;
}

static struct function function_at(struct recogniser *r, size_t depth)
{
    const struct frame *frame = r->frames.items[depth];
    str_id key[] = {frame->symbol, frame->file, frame->language};
    uint32_t number = interner_add(&r->function_keys, key, sizeof key);
    if (number > r->functions.count)
        VEC_PUSH(r->functions, first_fit(&r->libraries->waits, r->model, frame),
                 first_fit(&r->libraries->handlers, r->model, frame),
                 frame_rules_match(r->rules, RULES_SENDS, r->model, frame) != NULL,
                 frame_rules_match(r->rules, RULES_WAIT_WRAPPERS, r->model, frame) != NULL);
    return r->functions.items[number - 1];
}

/* Whether the rule matches the frame at `depth`, or any frame outside it. */
static bool matches_from(const struct recogniser *r, struct frame_rule *rule, size_t depth)
{
    VEC_EACH_FROM (frame, r->frames, depth) {
        if (frame_rule_matches(rule, r->model, *frame))
            return true;
    }
    return false;
}

static bool rule_fits(struct recogniser *r, struct library_rule *rule, size_t depth, label reason)
{
    if ((rule->reasons && reason && !(rule->reasons >> reason & 1)) ||
        !frame_rule_matches(&rule->frame, r->model, r->frames.items[depth]))
        return false;
    for (size_t i = 0; i < depth && library_rule_says(rule, "is_direct"); i++) {
        if (r->frames.items[i]->owner == OWNER_OWN)
            return false;
    }
    return !rule->under.symbol.source || matches_from(r, &rule->under, depth + 1);
}

/* The rule for the frame nearest the leaf that has one, and that frame's depth. */
static const struct library_rule *find_rule(struct recogniser *r, label reason, bool of_user,
                                            size_t *depth)
{
    for (*depth = 0; *depth < r->frames.count; ++*depth) {
        uint32_t first = function_at(r, *depth).wait;
        if (!first)
            continue;
        VEC_EACH_FROM (rule, r->libraries->waits, first - 1) {
            if (rule->is_users == of_user && rule_fits(r, rule, *depth, reason))
                return rule;
        }
    }
    *depth = 0;
    return NULL;
}

/* The first frame from `depth` outwards that has that owner and is no mere wrapper, or NULL. */
static const struct frame *first_owned(struct recogniser *r, size_t depth, enum owner owner)
{
    for (; depth < r->frames.count; depth++) {
        if (r->frames.items[depth]->owner == owner && !function_at(r, depth).wraps_primitive)
            return r->frames.items[depth];
    }
    return NULL;
}

/*
 * Where the program asked the system to wait: the function that called libc, or if that has no
 * name, the function that it called. All waits pass through the same frames of the scheduler.
 */
static const struct frame *find_system_entry(const struct model *model, row_id stack_id)
{
    const struct frame *innermost = NULL, *outermost = NULL;
    EACH_LINK (link, model, stack_id) {
        const struct frame *frame = model_frame(model, link->frame_id);
        if (!frame_is_system(frame) && (frame->symbol || outermost))
            return frame->symbol ? frame : outermost;
        if (frame->kind == KIND_LIBC && frame->symbol && frame->inline_depth == 0)
            outermost = frame;
        innermost = innermost ? innermost : outermost;
    }
    /* The program's frames are missing, so the outermost is only the start of the thread. */
    const struct stack *stack = model_stack(model, stack_id);
    return innermost ? innermost : model_frame(model, stack->blocker_frame_id);
}

/*
 * One's own frames below a library's only wrap what it waits on, as a net.Conn is wrapped. In a
 * program that is embedded as a module, the nearest dependency is the program.
 */
static row_id find_site(struct recogniser *r, row_id stack_id, bool has_rule, size_t rule_depth)
{
    const struct frame *site = first_owned(r, rule_depth, OWNER_OWN);
    site = site ? site : first_owned(r, rule_depth, OWNER_DEPENDENCY);
    for (size_t depth = r->frames.count; !site && !has_rule && depth-- > 0;)
        site = r->frames.items[depth]->owner == OWNER_STD ? r->frames.items[depth] : NULL;
    if (!site && frame_is_system(r->frames.items[rule_depth]))
        site = find_system_entry(r->model, stack_id);
    return (site ? site : r->frames.items[rule_depth])->frame_id;
}

/* Finds the function that the innermost caller of handlers called, preferring own code. */
static const struct frame *find_handler(struct recogniser *r, size_t rule_depth)
{
    const struct frame *own = NULL, *any = NULL;
    for (size_t depth = rule_depth; depth < r->frames.count; depth++) {
        const struct frame *frame = r->frames.items[depth];
        bool calls_handler = function_at(r, depth).handler;
        if (calls_handler && (own || any))
            return own ? own : any;
        own = !calls_handler && frame->owner == OWNER_OWN ? frame : own;
        any = !calls_handler && frame->kind == KIND_APP && depth > rule_depth ? frame : any;
    }
    return NULL;
}

/*
 * Drops a Go function's import path. With only line tables, a Rust future has no name of its own.
 */
static str_id short_name(struct recogniser *r, const struct frame *frame)
{
    const char *symbol = frame ? model_text(r->model, frame->symbol) : NULL;
    if (!symbol || *symbol == '{')
        return 0;
    for (const char *at = symbol; *at && !strchr("([< ", *at); at++)
        symbol = *at == '/' ? at + 1 : symbol;
    buf_truncate(&r->text, 0);
    shorten_symbol(&r->text, symbol);
    return model_string(r->model, buf_string(&r->text));
}

/* The outermost frame of one's own, if a dependency's task called it. */
static const struct frame *find_callback(const struct recogniser *r)
{
    bool is_called = false;
    for (size_t depth = r->frames.count; depth-- > 0;) {
        if (r->frames.items[depth]->owner == OWNER_OWN)
            return is_called ? r->frames.items[depth] : NULL;
        is_called |= r->frames.items[depth]->owner == OWNER_DEPENDENCY;
    }
    return NULL;
}

static str_id text_of(struct recogniser *r, const struct library_rule *rule, const char *key)
{
    return model_string(r->model, yaml_get(rule->node, key)->text);
}

static void take_rule(struct recogniser *r, const struct library_rule *rule, struct stack_role *row)
{
    buf_truncate(&r->text, 0);
    buf_printf(&r->text, "%s: %s", rule->library, yaml_get(rule->node, "name")->text);
    row->role = rule->role;
    row->role_rule = model_string(r->model, r->text.data);
    row->thing = text_of(r, rule, "thing");
    row->setting = text_of(r, rule, "setting");
    row->advice = text_of(r, rule, "advice");
    row->stuck_advice = text_of(r, rule, "if_stuck");
    row->starts_no_request = (int8_t)library_rule_says(rule, "starts_no_request");
    row->is_event_loop = (int8_t)library_rule_says(rule, "is_event_loop");
    row->is_call_after_spawn = (int8_t)library_rule_says(rule, "is_call_after_spawn");
}

/* An interpreter's stack shows no handler, so the library's name for the job stands in for it. */
static void take_job(struct recogniser *r, struct stack_role *row)
{
    str_id program = model_process(r->model, row->process_id)->name;
    VEC_EACH (rule, r->libraries->jobs) {
        if (frame_rule_matches_names(&rule->program, r->model, program, 0) &&
            matches_from(r, &rule->frame, 0)) {
            row->pool_setting = text_of(r, rule, "setting");
            row->handler = row->handler ? row->handler : text_of(r, rule, "name");
            return;
        }
    }
}

static void add_stack_role(struct recogniser *r, const struct wait_stack *wait)
{
    struct model *model = r->model;
    r->frames.count = 0;
    EACH_LINK (link, model, wait->stack_id) {
        if (model_frame(model, link->frame_id)->symbol)
            VEC_ADD(r->frames, model_frame(model, link->frame_id));
    }
    if (r->frames.count == 0)
        return;
    size_t depth;
    const struct library_rule *rule = find_rule(r, wait->reason, true, &depth);
    rule = rule ? rule : find_rule(r, wait->reason, false, &depth);
    struct stack_role row = {.stack_id = wait->stack_id,
                             .process_id = wait->process_id,
                             .site_frame_id = find_site(r, wait->stack_id, rule != NULL, depth),
                             .handler = short_name(r, find_handler(r, depth)),
                             .callback = short_name(r, find_callback(r))};
    for (size_t i = 0; i < r->frames.count && r->frames.items[i]->owner != OWNER_OWN; i++)
        row.is_send = (int8_t)(row.is_send || function_at(r, i).is_send);
    if (rule)
        take_rule(r, rule, &row);
    if (row.role != ROLE_IDLE && shares_workers(model, row.process_id))
        take_job(r, &row);
    VEC_ADD(model->stack_roles, row);
}

static void add_stack_roles(struct recogniser *r)
{
    struct model *model = r->model;
    struct map first_waits = {0};
    VEC_SCAN (wait, model->wait_stacks) {
        if (wait->stack_id && !map_get(&first_waits, wait->stack_id))
            map_put(&first_waits, wait->stack_id, (uint32_t)(wait - model->wait_stacks.items) + 1);
    }
    model->stack_roles.count = 0;
    VEC_EACH (stack, model->stacks) {
        uint32_t number = map_get(&first_waits, stack->stack_id);
        if (number)
            add_stack_role(r, &model->wait_stacks.items[number - 1]);
    }
    map_release(&first_waits);
}

/* The rule that fits a task or a span by its name and place. `known` remembers the answers. */
static const struct library_rule *find_by_name(const struct model *model, library_rules *rules,
                                               struct map *known, str_id name, str_id place)
{
    uint64_t key = map_pair(name, place);
    if (!map_get(known, key)) {
        uint32_t number = 0;
        for (size_t i = rules->count; i-- > 0;) {
            if (frame_rule_matches_names(&rules->items[i].frame, model, name, place))
                number = (uint32_t)i + 1;
        }
        map_put(known, key, 1 + number);
    }
    uint32_t number = map_get(known, key) - 1;
    return number ? &rules->items[number - 1] : NULL;
}

static void mark_helpers(struct model *model, struct libraries *libraries)
{
    struct map known = {0};
    VEC_SCAN (task, model->tasks) {
        const struct library_rule *rule =
            task->name || task->spawn_loc
                ? find_by_name(model, &libraries->helpers, &known, task->name, task->spawn_loc)
                : NULL;
        task->helper = !rule                                      ? 0
                       : library_rule_says(rule, "marks_request") ? HELPER_MARKER
                                                                  : HELPER_PLAIN;
    }
    map_release(&known);
}

static void mark_connections(struct model *model, struct libraries *libraries)
{
    struct map known = {0};
    VEC_SCAN (span, model->spans)
        span->is_connection =
            (int8_t)(find_by_name(model, &libraries->connections, &known, span->name, 0) != NULL);
    map_release(&known);
}

void recognise_libraries(struct model *model, struct frame_rules *rules,
                         struct libraries *libraries)
{
    if (model->tasks.count == 0 && model->spans.count == 0)
        return;
    struct recogniser r = {model, rules, libraries};
    libraries_add_builtin(libraries);
    add_stack_roles(&r);
    mark_helpers(model, libraries);
    mark_connections(model, libraries);
    name_routes(model, libraries);
    interner_release(&r.function_keys);
    VEC_RELEASE(r.functions);
    VEC_RELEASE(r.frames);
    buf_release(&r.text);
    libraries_forget(libraries);
    frame_rules_forget(rules);
}
