/*
 * A span's fields are repeated on every enter and exit, so they are kept as interned
 * sets: arrays of struct span_field, with id 0 for none. Few queries read them, so
 * they become JSON only when one does.
 */
#pragma once

#include "containers/buf.h"
#include "model/model.h"

struct span_field {
    str_id key, value;
    uint32_t is_json; /* else the value is a string, yet to be quoted */
};

typedef VEC(struct span_field) span_field_vec;

/* What an enter says of its span besides the fields. It is interned among the sets. */
struct span_site {
    str_id name, source_loc;
};

static inline struct span_site span_site_get(const struct interner *sets, uint32_t site)
{
    return *(const struct span_site *)interner_get(sets, site).bytes;
}

/* The file:line that ends an event's name such as SpanEnter:app::get:src/get.rs:3, or NULL. */
const char *span_source_in(const char *event_name);

/* Returns the set with the values of `new_set`, plus those of `old_set` that it lacks. */
uint32_t field_set_update(struct interner *sets, uint32_t old_set, uint32_t new_set);

/* One span's `fields`, whether or not they have been made. `json` must be empty. */
void span_fields_add_json(struct buf *json, const struct model *model, const struct span *span);

/* Makes the `fields` of every span that lacks them. */
void span_fields_fill(struct model *model);

/* Replaces `fields` with those of the span that have one text, number or truth value. */
void span_fields_list(struct model *model, const struct span *span, span_field_vec *fields);

/*
 * False for a key that names one request, or tells how it went: neither can be why it was slow.
 * Readers keep the other fields even when no query reads any.
 */
bool span_field_may_explain(const char *key);

/* Whether the key's numbers only name things, so that their size means nothing. */
bool span_field_is_id(const char *key);

/*
 * Copies a field's value as its program meant it. Rust's tracing records some strings in their
 * Debug form, with quotes and escapes.
 */
void span_field_add_plain(struct buf *out, const char *value);

/* Whether a JSON object of fields, or NULL, has "FIELD=VALUE": as recorded, or in plain form. */
bool span_fields_match(const char *fields, const char *wanted);
