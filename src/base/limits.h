/*
 * What an input may ask of t9. Passing a limit on a whole run or on a compressed file exits with 3,
 * and passing a limit on a config exits with 2. A record that passes a limit counts as damage, with
 * these exceptions: a long name is cut, a long line from perf is read as several, a deep stack
 * keeps its innermost frames, and a worker id that is too large means no worker.
 */
#pragma once

enum {
    /* Limits on a whole run: see growth.h. */
    FREE_GROWTH_BYTES = 512 << 20,
    MOST_GROWTH_RATIO = 256,

    /* Limits on a compressed file or a whole archive. gzip itself stops at about 1,030 to 1. */
    FREE_INFLATED_BYTES = 64 << 20,
    MOST_INFLATION_RATIO = 500,
    MOST_ARCHIVE_DEPTH = 4, /* of archives in archives */

    /* Limits on one record. */
    LONGEST_TEXT_BYTES = 1 << 20,
    LONGEST_MATCHED_NAME = 8 << 10,
    LONGEST_DIAL9_FRAME = 256 << 20,
    DEEPEST_DIAL9_VALUE = 64,
    DEEPEST_JFR_VALUE = 8,
    LONGEST_JFR_NAME = 1024,
    DEEPEST_JSON = 1000000,
    DEEPEST_STACK = 1 << 20,
    DEEPEST_SPOOL_STACK = 4096, /* about what fits in the 64 KiB that its recorder copies */
    MOST_WORKERS = 1 << 20,

    /* Limits on a config, a budgets file or an analyzer. */
    LONGEST_YAML_BYTES = 1 << 20,
    LONGEST_EXPANDED_YAML_BYTES = 4 << 20,
    DEEPEST_YAML = 64,
    MOST_YAML_KEYS = 1000,
    MOST_YAML_ANCHORS = 1000,
};
