#include "input/gunzip.h"

#include "memory/mem.h"

#ifdef HAVE_ISAL

#include <isa-l/igzip_lib.h>

struct gunzip {
    struct inflate_state state;
};

struct gunzip *gunzip_new(void)
{
    return mem_zeroed(1, sizeof(struct gunzip));
}

void gunzip_free(struct gunzip *gunzip)
{
    mem_free(gunzip);
}

void gunzip_begin_member(struct gunzip *gunzip)
{
    isal_inflate_init(&gunzip->state);
    gunzip->state.crc_flag = ISAL_GZIP;
}

enum gunzip_result gunzip_step(struct gunzip *gunzip, struct transfer *transfer)
{
    struct inflate_state *state = &gunzip->state;
    state->next_in = transfer->in;
    state->avail_in = transfer->in_left;
    state->next_out = transfer->out;
    state->avail_out = transfer->out_left;
    int result = isal_inflate(state);
    *transfer =
        (struct transfer){state->next_in, state->next_out, state->avail_in, state->avail_out};
    if (result < 0)
        return GUNZIP_DAMAGED;
    return state->block_state == ISAL_BLOCK_FINISH ? GUNZIP_MEMBER_END : GUNZIP_PROGRESS;
}

const char *gunzip_library(void)
{
    return "ISA-L";
}

#else

#include <zlib.h>

struct gunzip {
    z_stream state;
};

struct gunzip *gunzip_new(void)
{
    enum { GZIP_ONLY = 16 };
    struct gunzip *gunzip = mem_zeroed(1, sizeof *gunzip);
    return mem_require(inflateInit2(&gunzip->state, MAX_WBITS + GZIP_ONLY) == Z_OK ? gunzip : NULL);
}

void gunzip_free(struct gunzip *gunzip)
{
    if (gunzip)
        inflateEnd(&gunzip->state);
    mem_free(gunzip);
}

void gunzip_begin_member(struct gunzip *gunzip)
{
    inflateReset(&gunzip->state);
}

enum gunzip_result gunzip_step(struct gunzip *gunzip, struct transfer *transfer)
{
    z_stream *state = &gunzip->state;
    state->next_in = transfer->in;
    state->avail_in = transfer->in_left;
    state->next_out = transfer->out;
    state->avail_out = transfer->out_left;
    int result = inflate(state, Z_NO_FLUSH);
    *transfer =
        (struct transfer){state->next_in, state->next_out, state->avail_in, state->avail_out};
    if (result == Z_MEM_ERROR)
        mem_require(NULL);
    if (result == Z_STREAM_END)
        return GUNZIP_MEMBER_END;
    return result == Z_OK || result == Z_BUF_ERROR ? GUNZIP_PROGRESS : GUNZIP_DAMAGED;
}

const char *gunzip_library(void)
{
    return "zlib";
}

#endif
