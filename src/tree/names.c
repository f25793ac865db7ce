#include "tree/names.h"

#include "model/table.h"
#include "text/frame_name.h"

#include <inttypes.h>

void add_frame_name(struct buf *out, const struct model *model, const struct frame *frame)
{
    name_frame(out, model_text(model, frame->symbol), model_text(model, frame->module),
               frame->address == NULL_INT ? NULL : (const uint64_t *)&frame->address);
}

void add_thread_name(struct buf *out, const struct model *model, row_id thread_id)
{
    const struct thread *thread = table_find(&tables[TABLE_threads], model, thread_id);
    if (!thread)
        buf_add_string(out, "unknown thread");
    else
        buf_printf(out, "thread %" PRId64 "%s%s", thread->tid, thread->name ? " " : "",
                   thread->name ? model_text(model, thread->name) : "");
}
