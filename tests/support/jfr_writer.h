/*
 * Writes chunks of JFR files. The seed shuffles the ids of types and the order of their fields.
 *
 * Fields are declared as "name:type", with `*` before the type for a constant, `[]` after it for an
 * array, and then `@unsigned` or `@ticks`. Values are given as "name=value|name=value". A value is
 * a number or a text, or its bytes in hexadecimal after `#`. One that is left out is 0 or null.
 */
#pragma once

#include "support/seeds.h"

struct jfr_writer {
    /* Of the header. By default the chunk is the first second of a JVM. */
    int64_t wall_ns, dur_ns, ticks, ticks_per_second;
    bool is_unfinished, has_metadata_last;

    struct dice dice;
    struct buf *records;
    uint64_t last_key;
    size_t type_count;
    struct written_type {
        const char *name;
        uint64_t id;
        bool is_event;
        size_t field_count;
        struct written_field {
            const char *name;
            struct written_type *type, *annotation;
            bool is_constant, is_array;
        } fields[16];
    } types[48];
};

struct jfr_writer *new_jfr(uint64_t seed);

/* The chunk that opens as `last` closes. */
struct jfr_writer *next_jfr(const struct jfr_writer *last);

/* The JDK's common types are declared at first use. An event also gets the common fields. */
void jfr_declare(struct jfr_writer *w, const char *name, const char *fields);
void jfr_declare_event(struct jfr_writer *w, const char *name, const char *fields);

/* Gives its key. Keys count from 101. For a string, `values` is the one value. */
int jfr_constant(struct jfr_writer *w, const char *type, const char *values);

/* Its key is its Java id. */
void jfr_thread(struct jfr_writer *w, int id, const char *name);
int jfr_class(struct jfr_writer *w, const char *name);

/* From the leaf, as "shop/App.debit:94 shop/App.main:7". */
int jfr_stack(struct jfr_writer *w, const char *frames);

/* Times are in milliseconds from the start of the chunk. */
void jfr_event(struct jfr_writer *w, const char *name, int start_ms, int dur_ms, int thread,
               const char *values);
void jfr_setting(struct jfr_writer *w, const char *type, const char *name, const char *value);

const struct buf *jfr_chunk(struct jfr_writer *w);

/* Writes the chunks, which end with NULL, and gives the path. */
const char *save_jfr_chunks(const char *path, const struct buf *const *chunks);
#define SAVE_CHUNKS(path, ...) save_jfr_chunks(path, (const struct buf *const[]){__VA_ARGS__, NULL})
#define save_jfr(w) SAVE_CHUNKS("app.jfr", jfr_chunk(w))
