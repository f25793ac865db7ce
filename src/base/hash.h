/* Hashes for in-memory tables. Only a capture's fingerprint reaches a file: a fleet database. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t value)
{
    /* Some ids differ only in their high bits, which a product alone never carries downwards. */
    value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15U;
    return value ^ (value >> 32);
}

static inline uint64_t hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t hash = length;
    uint64_t word;
    for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash ^ word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | at[length - 1];
    return hash_mix(hash ^ word);
}
