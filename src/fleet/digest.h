/* The hash behind a fleet database's ids. They are stored, so it must never change. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* FNV-1a. Start from DIGEST_START, and pass each result on to the next call. */
#define DIGEST_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

/* NULL counts as empty. */
static inline uint64_t digest_text(uint64_t digest, const char *text)
{
    return digest_bytes(digest, text ? text : "", text ? strlen(text) + 1 : 1);
}

static inline uint64_t digest_integer(uint64_t digest, int64_t value)
{
    for (int shift = 0; shift < 64; shift += 8)
        digest = digest_bytes(digest, &(uint8_t){(uint8_t)((uint64_t)value >> shift)}, 1);
    return digest;
}

/* Never negative. */
static inline int64_t digest_id(uint64_t digest)
{
    return (int64_t)(digest >> 1);
}
