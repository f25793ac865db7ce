/*
 * Keeps what a run uses in proportion to its input. Formats refer to strings, frames and stacks by
 * number, so a small file has many ways to stand for a huge one; this stops them all in one place.
 * Passing the allowance ends the program, as running out of memory does.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* There is no limit until this is called. `free_bytes` are allowed whatever the input. */
void growth_limit(size_t free_bytes);

/* Names the input for the error message. Call it while no other thread runs. */
void growth_name_input(const char *name);

/* Each byte of input, as it is stored, adds to the allowance. */
void growth_note_input(size_t bytes);

/* Starts the count anew, for an input that has nothing to do with those before it. */
void growth_forget_input(void);

/*
 * Ends the program if `bytes`, the total now allocated in memory or spilled, passes the allowance.
 */
void growth_check_held(size_t bytes);

/*
 * Call these each time that a text is copied, hashed or searched. Short texts are not counted,
 * since they cannot add up to much.
 */
enum { LONGEST_FREE_TEXT = 1024 };
void growth_spend_long_text(size_t length);

static inline void growth_spend_text(size_t length)
{
    if (length > LONGEST_FREE_TEXT)
        growth_spend_long_text(length);
}

/* How many steps of SQLite's virtual machine one query may take. */
uint64_t growth_most_query_steps(void);
