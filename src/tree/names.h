/* What trees and exports call the model's frames and threads. */
#pragma once

#include "containers/buf.h"
#include "model/model.h"

void add_frame_name(struct buf *out, const struct model *model, const struct frame *frame);

/* Such as "thread 4711 tokio-worker". */
void add_thread_name(struct buf *out, const struct model *model, row_id thread_id);
