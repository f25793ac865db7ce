/*
 * One struct for each table's rows. They are generated from schemas/tables.sql.
 *
 * Each type has one value that stands for NULL:
 *   int64_t          NULL_INT
 *   smaller integers NULL_SMALL
 *   row_id, str_id   0
 *   label            0
 */
#pragma once

#include "model/strings.h"

#include <stdbool.h>
#include <stdint.h>

#define NULL_INT INT64_MIN
enum { NULL_SMALL = -1 };

/* Readers refuse later times and longer durations, so a sum of two never overflows. */
#define LATEST_TIME (INT64_C(1) << 62)

/* Lower addresses that start with ffff are user addresses on aarch64. */
#define FIRST_KERNEL_ADDRESS UINT64_C(0xffff000000000000)

typedef uint32_t row_id; /* counts from 1 */
typedef uint8_t label;   /* one of the schema's enums, whose NAME_names[] start at value 1 */

/* The event of perf record --off-cpu. Its samples' weights are nanoseconds. */
#define OFF_CPU_EVENT "offcpu-time"

/* The generator orders the fields, so an initializer has to name them. */
#if __has_attribute(designated_init)
#define ROW_LAYOUT __attribute__((designated_init))
#else
#define ROW_LAYOUT
#endif

#include "generated_rows.h"
