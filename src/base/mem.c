#include "base/mem.h"

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *mem_require(void *block)
{
    if (block)
        return block;
    fputs("t9: out of memory\n", stderr);
    exit(STATUS_IO);
}

void *mem_zeroed(size_t count, size_t size)
{
    return mem_require(calloc(MAX(count, 1), size));
}

void *mem_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return mem_require(NULL);
    return mem_require(realloc(block, MAX(bytes, 1)));
}

void mem_free(void *block)
{
    free(block);
}

char *mem_copy_text(const char *text, size_t length)
{
    char *copy = mem_resize(NULL, length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *mem_copy_string(const char *string)
{
    return mem_copy_text(string, strlen(string));
}
