#pragma once

/* Has SQLite take its memory from mem.h, so that it counts and spills. Call it before any other
 * use. */
void sqlite_share_allocator(void);
