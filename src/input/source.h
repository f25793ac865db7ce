/* Reads a file or an archive's member, and decompresses it. This is the layer under stream.h. */
#pragma once

#include "input/stream.h"

struct source_file;

struct source_file *source_open(const char *path, struct error *err);
struct source_file *source_of_file(FILE *file); /* never decompressed */
struct source_file *source_of_member(struct source_file *archive, struct unpacker *member);
void source_close(struct source_file *source);
void source_count_into(struct source_file *source, _Atomic int64_t *count);
void source_count_as_read(struct source_file *source);

/* Returns how many bytes it wrote. Sets *ending with the last of them: then call it no more. */
size_t source_read(struct source_file *source, uint8_t *out, size_t capacity,
                   enum stream_end *ending);

const char *source_damage(const struct source_file *source);
bool source_is_plain_file(const struct source_file *source);
