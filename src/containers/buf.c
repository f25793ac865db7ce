#include "containers/buf.h"

#include "memory/mem.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Lengthens the buffer and returns the new, uninitialized part. */
static char *grow(struct buf *buf, size_t extra)
{
    if (!buf->data || extra >= buf->capacity - buf->length) {
        buf->capacity = MAX(buf->length + extra + 1, buf->capacity * 2 + 64);
        buf->data = mem_resize(buf->data, buf->capacity, 1);
    }
    char *added = buf->data + buf->length;
    buf->length += extra;
    added[extra] = '\0';
    return added;
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(grow(buf, length), bytes, length);
}

void buf_add_string(struct buf *buf, const char *string)
{
    buf_add(buf, string, strlen(string));
}

void buf_add_char(struct buf *buf, char c)
{
    *grow(buf, 1) = c;
}

void buf_repeat(struct buf *buf, char c, size_t count)
{
    memset(grow(buf, count), c, count);
}

void buf_add_integer(struct buf *buf, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    char *first = text + sizeof text;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    buf_add(buf, first, (size_t)(text + sizeof text - first));
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    char small[128];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(small, sizeof small, format, args);
    if (length >= (int)sizeof small)
        vsnprintf(grow(buf, (size_t)length), (size_t)length + 1, format, again);
    else if (length > 0)
        buf_add(buf, small, (size_t)length);
    va_end(again);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_separate(struct buf *buf, const char *separator)
{
    if (buf->length > 0)
        buf_add_string(buf, separator);
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

const char *buf_string(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_detach(struct buf *buf)
{
    char *contents = buf->data ? buf->data : mem_copy_string("");
    *buf = (struct buf){0};
    return contents;
}

void buf_release(struct buf *buf)
{
    mem_free(buf->data);
    *buf = (struct buf){0};
}

bool buf_add_file(struct buf *buf, const char *path, struct error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(err, STATUS_USAGE, "%s: %s", path, strerror(errno));
    char chunk[4096];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buf_add(buf, chunk, length);
    bool ok = !ferror(file) || FAIL(err, STATUS_USAGE, "%s: %s", path, strerror(errno));
    fclose(file);
    return ok;
}
