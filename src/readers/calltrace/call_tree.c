/* Reads one thread's calls. They nest as deep as the program recursed, so this does not recurse. */
#include "readers/calltrace/session.h"
#include "readers/calltrace/values.h"
#include "text/text.h"

/* A call whose closing brace is still to come. */
struct open_call {
    size_t index;
    size_t level, children_level; /* children_level is 0 outside its list of children */
    struct traced_function function;
    int64_t end_ns;
    bool end_is_stated; /* true even if the end is null */
};

struct tree {
    struct session *session;
    struct json_reader *json;
    VEC(struct open_call) open;
};

static void begin_call(struct tree *tree)
{
    struct session *session = tree->session;
    if (!json_expect(tree->json, JSON_OBJECT))
        return;
    uint32_t parent = tree->open.count > 0 ? (uint32_t)VEC_LAST(tree->open)->index + 1 : 0;
    VEC_PUSH(tree->open, .index = session->calls.count,
             .level = json_enter(tree->json, JSON_OBJECT), .end_ns = NULL_INT);
    VEC_PUSH(session->calls, .start_ns = NULL_INT, .dur_ns = NULL_INT, .parent = parent,
             .thread = (uint32_t)session->threads.count - 1);
    VEC_LAST(session->threads)->calls_listed++;
}

/* For a function that it cannot name, the recorder makes a name of the address's last digits. */
static str_id read_name(struct json_reader *json, struct strings *strings)
{
    return text_starts_with(buf_string(&json->text), "func_0x") ? 0 : value_text(json, strings);
}

static void read_created_thread(struct tree *tree, const struct open_call *open)
{
    uint64_t child_id = value_count(tree->json);
    if (child_id)
        VEC_PUSH(tree->session->births, child_id, .parent_call = (uint32_t)open->index + 1);
}

static void read_member(struct tree *tree, struct open_call *open)
{
    struct json_reader *json = tree->json;
    struct strings *strings = tree->session->strings;
    struct traced_call *call = &tree->session->calls.items[open->index];
    if (json_key_is(json, "function"))
        open->function.name = read_name(json, strings);
    else if (json_key_is(json, "address"))
        open->function.address = value_address(json);
    else if (json_key_is(json, "source_file"))
        open->function.file = value_text(json, strings);
    else if (json_key_is(json, "line_number"))
        open->function.line = (int64_t)value_count(json);
    else if (json_key_is(json, "call_site"))
        call->call_site = value_address(json);
    else if (json_key_is(json, "start_time"))
        call->start_ns = value_time_ns(json);
    else if (json_key_is(json, "end_time"))
        open->end_ns = value_time_ns(json);
    else if (json_key_is(json, "duration_us"))
        call->dur_ns = value_duration_ns(json);
    else if (json_key_is(json, "arguments"))
        call->args = value_arguments(json, strings);
    else if (json_key_is(json, "return_value"))
        call->result = value_result(json, strings);
    else if (json_key_is(json, "created_thread_id"))
        read_created_thread(tree, open);
    else if (json_key_is(json, "children"))
        open->children_level = json_enter(json, JSON_ARRAY);
}

static void note_end_stated(const struct json_reader *json, struct open_call *open)
{
    if (!json->fault && (json_key_is(json, "end_time") || json_key_is(json, "duration_us")))
        open->end_is_stated = true;
}

static bool is_usable(const struct traced_call *call, const struct traced_function *function)
{
    return (function->address || function->name) && call->start_ns != NULL_INT &&
           call->start_ns + MAX(call->dur_ns, 0) < LATEST_TIME;
}

/*
 * A call whose record is cut short by damage is dropped. Otherwise it would seem never to have
 * returned.
 */
static void end_call(struct tree *tree)
{
    const struct open_call *open = &tree->open.items[--tree->open.count];
    struct traced_call *call = &tree->session->calls.items[open->index];
    if (call->dur_ns == NULL_INT && call->start_ns != NULL_INT && open->end_ns != NULL_INT)
        call->dur_ns = MAX(open->end_ns - call->start_ns, 0);
    if (!is_usable(call, &open->function))
        json_reject(tree->json);
    else if (!tree->json->fault || open->end_is_stated)
        call->function =
            interner_add(&tree->session->functions, &open->function, sizeof open->function);
}

void session_read_calls(struct session *session, struct json_reader *json)
{
    struct tree tree = {.session = session, .json = json};
    begin_call(&tree);
    while (tree.open.count > 0) {
        struct open_call *open = VEC_LAST(tree.open);
        if (open->children_level && json_next(json, open->children_level)) {
            begin_call(&tree);
            continue;
        }
        open->children_level = 0;
        if (json_next(json, open->level)) {
            read_member(&tree, open);
            note_end_stated(json, open);
        } else {
            end_call(&tree);
        }
    }
    VEC_RELEASE(tree.open);
}
