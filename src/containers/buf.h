/* A growable, NUL-terminated byte string. A zeroed one is empty. */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_add_string(struct buf *buf, const char *string);
void buf_add_char(struct buf *buf, char c);
void buf_repeat(struct buf *buf, char c, size_t count);
void buf_add_integer(struct buf *buf, int64_t value); /* several times quicker than printf */
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Adds `separator` unless the buffer is empty. */
void buf_separate(struct buf *buf, const char *separator);

void buf_truncate(struct buf *buf, size_t length);

/* The contents; never NULL. Valid until the buffer changes. */
const char *buf_string(const struct buf *buf);

/* Hands the contents to the caller, who frees them with mem_free(), and leaves the buffer empty. */
char *buf_detach(struct buf *buf);

void buf_release(struct buf *buf);

/* Appends the whole of a file. A failure is a STATUS_USAGE error that names it. */
bool buf_add_file(struct buf *buf, const char *path, struct error *err);
