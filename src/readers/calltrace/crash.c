/*
 * The recorder's backtrace follows frame pointers from its signal handler. It misses the function
 * that crashed, and is noise in code without frame pointers. So the stack is made of the thread's
 * unfinished calls, and the backtrace only adds the frames inside the innermost call.
 */
#include "readers/calltrace/crash.h"

#include "text/json.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_INLINED = 100 };

typedef VEC(uint64_t) key_list;

static const struct traced_call *innermost_call(const struct session *session)
{
    for (size_t i = session->calls.count; i-- > 0;) {
        const struct traced_call *call = &session->calls.items[i];
        if (call->function && call->dur_ns == NULL_INT &&
            session->threads.items[call->thread].id == session->crash.thread_id)
            return call;
    }
    return NULL;
}

static bool is_recorder(const struct session *session, const struct backtrace_frame *frame)
{
    return frame->module && strstr(strings_get(session->strings, frame->module), "libcalltrace");
}

/* A recorder built with frame pointers lists its own frames, and then the signal's trampoline. */
static size_t count_handler_frames(const struct session *session)
{
    size_t count = 0;
    VEC_EACH (frame, session->crash.backtrace) {
        if (!is_recorder(session, frame))
            return count > 0 ? count + 1 : 0;
        count++;
    }
    return count;
}

/* A backtrace that never reaches the call's return address is wrong, so none of its frames
 * count. */
static size_t count_frames_inside(const struct crash_report *crash, const struct traced_call *call)
{
    for (size_t i = 0; i < crash->backtrace.count; i++) {
        if (crash->backtrace.items[i].address == call->call_site)
            return i;
    }
    return 0;
}

/* Whether `place` is in the function, or in the host that it was inlined into. */
static bool is_placed(struct frame_maker *maker, const struct traced_call *call, uint64_t place)
{
    const struct session *session = maker->session;
    str_id name = place ? frame_name(maker, place) : 0;
    for (int depth = 0; depth < MOST_INLINED && session_was_inlined(session, call); depth++)
        call = session_caller(session, call);
    return name && name == frame_name(maker, frame_for_function(maker, call->function));
}

/* Where the place in a function is unknown, its entry stands for it. */
static void add_unfinished_calls(struct frame_maker *maker, const struct traced_call *call,
                                 key_list *keys)
{
    uint64_t place = keys->count > 0 ? *VEC_LAST(*keys) : 0;
    for (; call; call = session_caller(maker->session, call)) {
        if (!is_placed(maker, call, place))
            VEC_ADD(*keys, frame_for_function(maker, call->function));
        if (session_was_inlined(maker->session, call))
            continue;
        place = frame_for_call_site(maker, call);
        if (place && frame_name(maker, place))
            VEC_ADD(*keys, place);
    }
}

static uint32_t add_stack(struct frame_maker *maker, struct recording *recording)
{
    const struct crash_report *crash = &maker->session->crash;
    const struct traced_call *call = innermost_call(maker->session);
    key_list keys = {0};
    if (crash->instruction)
        VEC_ADD(keys, frame_for_instruction(maker, crash->instruction));
    size_t end = call ? count_frames_inside(crash, call) : crash->backtrace.count;
    for (size_t i = count_handler_frames(maker->session); i < end; i++)
        VEC_ADD(keys, frame_for_return(maker, crash->backtrace.items[i]));
    if (call)
        add_unfinished_calls(maker, call, &keys);
    uint32_t chain_id = recording_add_chain(recording, keys.items, keys.count);
    VEC_RELEASE(keys);
    return chain_id;
}

static void add_text(struct buf *out, const char *key, const struct strings *strings, str_id text)
{
    json_add_string_member(out, key, strings_get(strings, text));
}

static void add_number(struct buf *out, const char *key, uint64_t number)
{
    json_add_key(out, key);
    buf_printf(out, number ? "%" PRIu64 : "null", number);
}

static void add_address(struct buf *out, const char *key, uint64_t address)
{
    json_add_key(out, key);
    buf_printf(out, address ? "\"0x%016" PRIx64 "\"" : "null", address);
}

static str_id describe(const struct crash_report *crash, struct strings *strings)
{
    struct buf out = {0};
    buf_add_char(&out, '{');
    add_number(&out, "signal", crash->signal);
    add_text(&out, "signal_name", strings, crash->signal_name);
    add_number(&out, "thread_id", crash->thread_id);
    add_text(&out, "fault_address", strings, crash->fault_address);
    add_address(&out, "instruction_pointer", crash->instruction);
    add_text(&out, "stack_pointer", strings, crash->stack_pointer);
    json_open(&out, "backtrace", '[');
    VEC_EACH (frame, crash->backtrace) {
        json_open(&out, NULL, '{');
        add_address(&out, "address", frame->address);
        add_text(&out, "function_name", strings, frame->name);
        add_text(&out, "library_name", strings, frame->module);
        buf_add_char(&out, '}');
    }
    buf_add_string(&out, "]}");
    str_id fields = strings_add(strings, out.data);
    buf_release(&out);
    return fields;
}

void crash_add(struct frame_maker *maker, struct recording *recording, uint32_t tid, int64_t ts_ns)
{
    struct capture *capture = maker->capture;
    str_id name = strings_add(capture->strings, "crash");
    VEC_PUSH(capture->events, .name = name, .ts_ns = ts_ns,
             .fields = describe(&maker->session->crash, capture->strings));
    VEC_PUSH(capture->samples, .ts_ns = ts_ns, .task_id = NULL_INT, .weight = 1, .tid = tid,
             .chain_id = add_stack(maker, recording), .worker_id = NULL_SMALL, .event = name,
             .source = SOURCE_OTHER);
    capture_note_time(capture, ts_ns);
}
