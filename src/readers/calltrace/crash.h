/* A crash report, as an event and a sample of its stack. */
#pragma once

#include "readers/calltrace/frames.h"

/* `tid` is the crashing thread's. */
void crash_add(struct frame_maker *maker, struct recording *recording, uint32_t tid, int64_t ts_ns);
