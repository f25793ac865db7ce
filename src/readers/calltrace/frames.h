/* Frame keys for a session's functions and addresses, with what its binaries know of them. */
#pragma once

#include "readers/calltrace/binary.h"

struct frame_maker {
    const struct session *session;
    struct capture *capture;
    binary_list binaries;
    struct map function_keys, site_keys; /* by id, and by address */
};

/* The frame stands at the function's first line, and has the flag `function_entry`. */
uint64_t frame_for_function(struct frame_maker *maker, uint32_t function);

/* 0 if the place that the call was made from is unknown. */
uint64_t frame_for_call_site(struct frame_maker *maker, const struct traced_call *call);

uint64_t frame_for_return(struct frame_maker *maker, struct backtrace_frame frame);
uint64_t frame_for_instruction(struct frame_maker *maker, uint64_t address);

/* The name of the outermost function at a frame, or 0. */
str_id frame_name(const struct frame_maker *maker, uint64_t key);

void frame_maker_release(struct frame_maker *maker);
