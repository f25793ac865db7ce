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

/* The set that has the values of `new_set`, and those of `old_set` that it lacks. */
uint32_t field_set_update(struct interner *sets, uint32_t old_set, uint32_t new_set);

/* Makes the `fields` of every span that lacks them. */
void span_fields_fill(struct model *model);

/*
 * Copies a field's value as its program meant it. Rust's tracing records some strings in their
 * Debug form, with quotes and escapes.
 */
void span_field_add_plain(struct buf *out, const char *value);

/* Whether a JSON object of fields, or NULL, has "FIELD=VALUE": as recorded, or in plain form. */
bool span_fields_match(const char *fields, const char *wanted);
