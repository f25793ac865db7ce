/*
 * The current JSON value, in the forms that calltrace-rs writes. Null gives 0, or NULL_INT for
 * a time. So does a value of the wrong form, which is also a fault.
 */
#pragma once

#include "model/strings.h"
#include "text/json_reader.h"

str_id value_text(struct json_reader *json, struct strings *strings);
uint64_t value_count(struct json_reader *json);

/* "0x55d0c0de". */
uint64_t value_address(struct json_reader *json);

/* Decimal seconds, as a string or a number. */
int64_t value_time_ns(struct json_reader *json);

/* Whole microseconds. */
int64_t value_duration_ns(struct json_reader *json);

/* A list of arguments, as the text of a JSON object from each name to its value. 0 if empty. */
str_id value_arguments(struct json_reader *json, struct strings *strings);

/* A return value, as JSON text. */
str_id value_result(struct json_reader *json, struct strings *strings);
