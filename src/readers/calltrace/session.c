#include "readers/calltrace/session.h"

#include "readers/calltrace/values.h"

typedef void part_reader(struct session *session, struct json_reader *json);

static void read_each(struct session *session, struct json_reader *json, enum json_type container,
                      part_reader *read_part)
{
    for (size_t level = json_enter(json, container); json_next(json, level);)
        read_part(session, json);
}

/* The environment variables are left out: they may hold secrets. */
static void read_process_member(struct session *session, struct json_reader *json)
{
    if (json_key_is(json, "pid"))
        session->pid = value_count(json);
    else if (json_key_is(json, "executable_path"))
        session->executable = value_text(json, session->strings);
    else if (json_key_is(json, "architecture"))
        session->architecture = value_text(json, session->strings);
}

static void read_metadata_member(struct session *session, struct json_reader *json)
{
    if (json_key_is(json, "start_time"))
        session->start_ns = value_time_ns(json);
    else if (json_key_is(json, "end_time"))
        session->end_ns = value_time_ns(json);
    else if (json_key_is(json, "calltrace_version"))
        session->version = value_text(json, session->strings);
    else if (json_key_is(json, "process_info"))
        read_each(session, json, JSON_OBJECT, read_process_member);
}

static void read_thread_statistic(struct session *session, struct json_reader *json)
{
    if (json_key_is(json, "total_function_calls"))
        VEC_LAST(session->threads)->calls_made = value_count(json);
}

static void read_thread_member(struct session *session, struct json_reader *json)
{
    struct traced_thread *thread = VEC_LAST(session->threads);
    if (json_key_is(json, "thread_id"))
        thread->id = value_count(json);
    else if (json_key_is(json, "thread_name"))
        thread->name = value_text(json, session->strings);
    else if (json_key_is(json, "parent_thread_id"))
        thread->parent_id = value_count(json);
    else if (json_key_is(json, "statistics"))
        read_each(session, json, JSON_OBJECT, read_thread_statistic);
    else if (json_key_is(json, "call_tree"))
        session_read_calls(session, json);
}

static void read_thread(struct session *session, struct json_reader *json)
{
    VEC_EXTEND(session->threads, session->threads.count + 1);
    read_each(session, json, JSON_OBJECT, read_thread_member);
}

static void read_relationship(struct session *session, struct json_reader *json)
{
    struct thread_birth birth = {0};
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, "child_thread_id"))
            birth.child_id = value_count(json);
        else if (json_key_is(json, "parent_thread_id"))
            birth.parent_id = value_count(json);
    }
    if (birth.child_id && birth.parent_id)
        VEC_ADD(session->births, birth);
}

static void read_backtrace_frame(struct session *session, struct json_reader *json)
{
    struct backtrace_frame frame = {0};
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, "address"))
            frame.address = value_address(json);
        else if (json_key_is(json, "function_name"))
            frame.name = value_text(json, session->strings);
        else if (json_key_is(json, "library_name"))
            frame.module = value_text(json, session->strings);
    }
    if (frame.address)
        VEC_ADD(session->crash.backtrace, frame);
}

/* The registers are left out: they are the signal handler's own. */
static void read_crash_member(struct session *session, struct json_reader *json)
{
    struct crash_report *crash = &session->crash;
    if (json_key_is(json, "signal"))
        crash->signal = value_count(json);
    else if (json_key_is(json, "signal_name"))
        crash->signal_name = value_text(json, session->strings);
    else if (json_key_is(json, "thread_id"))
        crash->thread_id = value_count(json);
    else if (json_key_is(json, "fault_address"))
        crash->fault_address = value_text(json, session->strings);
    else if (json_key_is(json, "instruction_pointer"))
        crash->instruction = value_address(json);
    else if (json_key_is(json, "stack_pointer"))
        crash->stack_pointer = value_text(json, session->strings);
    else if (json_key_is(json, "crash_timestamp"))
        crash->ts_ns = value_time_ns(json);
    else if (json_key_is(json, "backtrace"))
        read_each(session, json, JSON_ARRAY, read_backtrace_frame);
}

static void read_session_member(struct session *session, struct json_reader *json)
{
    if (json_key_is(json, "metadata"))
        read_each(session, json, JSON_OBJECT, read_metadata_member);
    else if (json_key_is(json, "threads"))
        read_each(session, json, JSON_ARRAY, read_thread);
    else if (json_key_is(json, "thread_relationships"))
        read_each(session, json, JSON_ARRAY, read_relationship);
    else if (json_key_is(json, "crash"))
        read_each(session, json, JSON_OBJECT, read_crash_member);
}

struct session session_read(struct json_reader *json, struct strings *strings)
{
    struct session session = {
        .strings = strings, .start_ns = NULL_INT, .end_ns = NULL_INT, .crash.ts_ns = NULL_INT};
    json_start(json);
    read_each(&session, json, JSON_OBJECT, read_session_member);
    json_finish(json);
    return session;
}

void session_release(struct session *session)
{
    interner_release(&session->functions);
    VEC_RELEASE(session->calls);
    VEC_RELEASE(session->threads);
    VEC_RELEASE(session->births);
    VEC_RELEASE(session->crash.backtrace);
}
