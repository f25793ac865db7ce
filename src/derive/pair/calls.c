#include "derive/pair/calls.h"

#include "derive/pair/ids.h"
#include "derive/pair/stacks.h"

void add_threads(struct pairing *pairing)
{
    VEC_EACH (raw, pairing->capture->threads) {
        row_id parent_id = thread_of(pairing, raw->parent_tid);
        row_id thread_id = thread_of(pairing, raw->tid);
        if (!thread_id)
            continue;
        struct thread *thread = &pairing->model->threads.items[thread_id - 1];
        thread->name = raw->name ? raw->name : thread->name;
        thread->parent_thread_id =
            parent_id && parent_id != thread_id ? parent_id : thread->parent_thread_id;
    }
}

void add_calls(struct pairing *pairing)
{
    struct model *model = pairing->model;
    size_t first = model->calls.count;
    VEC_EXTEND(model->calls, first + pairing->capture->calls.count);
    struct call no_parent = {.depth = -1, .self_ns = NULL_INT};
    VEC_EACH (raw, pairing->capture->calls) {
        struct call *parent =
            raw->parent ? &model->calls.items[first + raw->parent - 1] : &no_parent;
        if (parent->self_ns != NULL_INT)
            parent->self_ns =
                raw->dur_ns == NULL_INT ? NULL_INT : MAX(parent->self_ns - raw->dur_ns, 0);
        size_t index = first + (size_t)(raw - pairing->capture->calls.items);
        model->calls.items[index] = (struct call){
            .call_id = (row_id)index + 1,
            .process_id = pairing->process.process_id,
            .thread_id = thread_of(pairing, raw->tid),
            .parent_id = parent->call_id,
            .depth = parent->depth + 1,
            .frame_id = frame_of(pairing, raw->frame_key),
            .call_site_frame_id = raw->call_site_key ? frame_of(pairing, raw->call_site_key) : 0,
            .start_ns = raw->start_ns,
            .dur_ns = raw->dur_ns,
            .self_ns = raw->dur_ns,
            .args = raw->args,
            .result = raw->result,
            .start_inferred = (int8_t)raw->start_is_inferred};
        capture_note_feature(pairing->capture, FEATURE_CALLS);
    }
}
