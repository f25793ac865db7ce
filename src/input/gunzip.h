/* Inflates gzip members: with ISA-L, which is twice as fast, if the build has it, or else zlib. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each step moves both pointers on and lowers both counts. */
struct transfer {
    uint8_t *in, *out;
    uint32_t in_left, out_left;
};

enum gunzip_result { GUNZIP_PROGRESS, GUNZIP_MEMBER_END, GUNZIP_DAMAGED };

struct gunzip;

struct gunzip *gunzip_new(void);
void gunzip_free(struct gunzip *gunzip);

void gunzip_begin_member(struct gunzip *gunzip);
enum gunzip_result gunzip_step(struct gunzip *gunzip, struct transfer *transfer);

/* For --version. */
const char *gunzip_library(void);
