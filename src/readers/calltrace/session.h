/*
 * What a file says. Its keys may come in any order, so it is read whole before any of it goes
 * into a capture. What it leaves out is 0, or NULL_INT for a time.
 */
#pragma once

#include "model/capture.h"
#include "text/json_reader.h"

struct traced_function {
    uint64_t address;
    str_id name, file;
    int64_t line;
};

struct traced_call {
    int64_t start_ns, dur_ns;
    uint64_t call_site; /* a return address */
    uint32_t function;  /* an id in `functions`; 0 if too little of the call was read to keep it */
    uint32_t parent;    /* 1 + the caller's index, or 0 */
    uint32_t thread;    /* an index in `threads` */
    str_id args, result;
};

struct traced_thread {
    uint64_t id, parent_id;
    uint64_t calls_made, calls_listed;
    str_id name;
};

/* Where something other than the child's own entry names its parent. */
struct thread_birth {
    uint64_t child_id, parent_id;
    uint32_t parent_call; /* without a parent_id: 1 + the index of the call that created it */
};

struct backtrace_frame {
    uint64_t address; /* a return address */
    str_id name, module;
};

struct crash_report {
    int64_t ts_ns;
    uint64_t signal, thread_id, instruction;
    str_id signal_name, fault_address, stack_pointer;
    VEC(struct backtrace_frame) backtrace;
};

struct session {
    struct strings *strings;
    str_id version, executable, architecture;
    uint64_t pid;
    int64_t start_ns, end_ns;
    struct interner functions;     /* of struct traced_function */
    VEC(struct traced_call) calls; /* depth first */
    VEC(struct traced_thread) threads;
    VEC(struct thread_birth) births;
    struct crash_report crash;
};

static inline const struct traced_function *session_function(const struct session *session,
                                                             uint32_t id)
{
    return interner_get(&session->functions, id).bytes;
}

/* NULL for a thread's outermost call, and where the caller is not kept. */
static inline const struct traced_call *session_caller(const struct session *session,
                                                       const struct traced_call *call)
{
    const struct traced_call *caller =
        call->parent ? &session->calls.items[call->parent - 1] : NULL;
    return caller && caller->function ? caller : NULL;
}

/* An inlined function has no return address, and reports that of its host. */
static inline bool session_was_inlined(const struct session *session,
                                       const struct traced_call *call)
{
    const struct traced_call *caller = session_caller(session, call);
    return caller && call->call_site && caller->call_site == call->call_site &&
           caller->function != call->function;
}

/* session.c. It stops at the reader's first fault, and has what came before. */
struct session session_read(struct json_reader *json, struct strings *strings);
void session_release(struct session *session);

/* call_tree.c. Reads the current value as the calls of the last thread. */
void session_read_calls(struct session *session, struct json_reader *json);
