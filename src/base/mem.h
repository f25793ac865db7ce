/*
 * The one allocator. Nothing here returns NULL: running out of memory ends the
 * program with a message and STATUS_IO, after the atexit handlers have removed
 * unfinished output.
 */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

void *mem_zeroed(size_t count, size_t size);

/* Like realloc. New bytes are not initialized. */
void *mem_resize(void *block, size_t count, size_t size);

void mem_free(void *block);

/* A NUL-terminated copy of `length` bytes. */
char *mem_copy_text(const char *text, size_t length);
char *mem_copy_string(const char *string);

/* For allocations that a library made: returns `block` unless it is NULL. */
void *mem_require(void *block);
