#include "memory/growth.h"

#include "base/cleanup.h"
#include "base/limits.h"

#include <stdatomic.h>
#include <stdio.h>

static _Atomic uint64_t free_allowance = UINT64_MAX / 8, input_bytes, text_bytes;
static char input_name[256] = "the input";

void growth_limit(size_t free_bytes)
{
    free_allowance = free_bytes;
}

void growth_name_input(const char *name)
{
    snprintf(input_name, sizeof input_name, "%s", name);
    for (char *at = input_name; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = '?';
    }
}

void growth_note_input(size_t bytes)
{
    input_bytes += bytes;
}

void growth_forget_input(void)
{
    input_bytes = text_bytes = 0;
}

static uint64_t allowance(void)
{
    return free_allowance + input_bytes * MOST_GROWTH_RATIO;
}

static _Noreturn void refuse(const char *what, uint64_t limit)
{
    cleanup_and_exit("%s: needs more than %llu MiB of %s, the limit for an input of its size; "
                     "a larger --max-memory raises it",
                     input_name, (unsigned long long)(limit >> 20), what);
}

void growth_check_held(size_t bytes)
{
    if (bytes > allowance())
        refuse("memory", allowance());
}

/* Twice the allowance, so that text that passed the limit on inflation passes this too. */
void growth_spend_long_text(size_t length)
{
    text_bytes += length;
    if (text_bytes > 2 * allowance())
        refuse("repeated text", 2 * allowance());
}

uint64_t growth_most_query_steps(void)
{
    return allowance() / 4;
}
