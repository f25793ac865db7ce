#pragma once

/*
 * Has SQLite allocate through mem.h, so that its memory counts and can spill. Call it before any
 * other use of SQLite.
 */
void sqlite_share_allocator(void);
