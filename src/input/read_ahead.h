/* Reads and inflates a file on a thread of its own, while the caller decodes what came before. */
#pragma once

#include "input/source.h"

enum { CHUNK_BYTES = 256 * 1024 };

struct read_ahead;

/*
 * Returns NULL if no thread can be started. Nothing else may use the source until the thread has
 * stopped or ended.
 */
struct read_ahead *read_ahead_start(struct source_file *source);
void read_ahead_stop(struct read_ahead *ahead);

/* Like source_read(), into CHUNK_BYTES of room. */
size_t read_ahead_take(struct read_ahead *ahead, uint8_t *out, enum stream_end *ending);
