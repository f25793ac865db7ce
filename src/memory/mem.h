/*
 * The one allocator. Past a budget, blocks live in temporary files. Nothing here
 * returns NULL: running out of room there too ends the program, with a message
 * and STATUS_IO, once unfinished output is removed.
 */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>

/* There is no budget until this is called, which must be while no other thread runs. */
void mem_set_budget(size_t bytes);

/* The size of the blocks that are in memory, and not spilled. */
size_t mem_held_bytes(void);

/* A thread that has allocated calls this last. */
void mem_end_thread(void);

void *mem_zeroed(size_t count, size_t size);

/* Like realloc. New bytes are not initialized. */
void *mem_resize(void *block, size_t count, size_t size);

void mem_free(void *block);

/* Whether a block, which may be NULL, lives in a temporary file. */
bool mem_is_spilled(void *block);

/* How much of a block may be used, which can be more than was asked for. */
size_t mem_size(void *block);

/*
 * Has the kernel clear a large block now, so that a busy thread need not wait for that later. Call
 * it from a thread that would otherwise be idle.
 */
void mem_prefault(void);

/* A NUL-terminated copy of `length` bytes. */
char *mem_copy_text(const char *text, size_t length);
char *mem_copy_string(const char *string);

/* For allocations that a library made: returns `block` unless it is NULL. */
void *mem_require(void *block);

/* Gives the pages of freed small blocks back to the system, since no large block can reuse them. */
void mem_trim(void);
