/*
 * INSERT and CREATE INDEX cost several times what reading a trace does. But a b-tree whose keys
 * arrive in order needs no searching, balancing or cache: keep one open page on each level, and
 * when one is full, append it to the file and give its number and last key to the level above.
 * At the end, the top page goes where the schema expects the root. Leaves are nearly all of the
 * work, and are made in runs that need not know where in the file they will lie.
 *
 * The format is stable, and described at https://sqlite.org/fileformat2.html#b_tree_pages
 */
#define _GNU_SOURCE /* sync_file_range */
#include "saved/btree.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum {
    /* In the file's header. */
    RESERVED_BYTES_AT = 20,
    PAGE_COUNT_AT = 28,
    /* In a page's header. The offsets of its cells follow, and the cells fill it from the end. */
    CELL_COUNT_AT = 3,
    CELLS_START_AT = 5,
    LAST_CHILD_AT = 8,
    LEAF_HEADER_SIZE = 8,
    INTERIOR_HEADER_SIZE = 12,
    /* A page's first byte. */
    INDEX_PAGE = 2,
    TABLE_PAGE = 5,
    LEAF_FLAG = 8,

    OFFSET_SIZE = 2,
    PAGE_NUMBER_SIZE = 4,
    MOST_ENTRY_BYTES = 1 + MAX_RECORD_VALUES * MAX_VARINT_BYTES + MOST_ENTRY_TEXT,
    LOCK_PAGE = (1 << 30) / BTREE_PAGE_SIZE + 1, /* SQLite locks this page and leaves it empty */
    MAX_LEVELS = 20,                             /* SQLite's own limit */
};

typedef uint8_t page_bytes[BTREE_PAGE_SIZE];

/* An open page. Its cells move to the end when it is sealed. */
struct page {
    page_bytes cells;
    uint16_t starts[BTREE_PAGE_SIZE / OFFSET_SIZE];
    size_t cell_count, cells_size;
    uint32_t last_child; /* that of the last cell */
};

/* The key that follows a full leaf in its parent: a rowid, or an entry of an index. */
struct divider {
    size_t leaf, key_size;
};

/* Where the number of one of the full pages belongs, once it is known. */
struct link {
    size_t at, page;
};

struct leaves {
    size_t usable_size;
    bool is_index;
    int64_t last_rowid;
    record_bytes record;
    struct page open;
    VEC(struct { page_bytes bytes; }) full; /* with the overflow pages */
    VEC(struct link) links;                 /* within `full` */
    VEC(struct link) open_links;            /* within the cells of `open` */
    VEC(struct divider) dividers;
    record_bytes keys;
};

struct btree {
    struct page_file *file;
    uint32_t root_page;
    bool is_index;
    struct page levels[MAX_LEVELS]; /* the leaves' parent first */
};

bool page_file_open(struct page_file *file, const char *path, struct error *err)
{
    uint8_t header[PAGE_COUNT_AT];
    FILE *stream = fopen(path, "r+b");
    if (stream && fread(header, sizeof header, 1, stream) == 1 &&
        fseeko(stream, 0, SEEK_END) == 0) {
        *file = (struct page_file){stream, (uint32_t)(ftello(stream) / BTREE_PAGE_SIZE),
                                   (size_t)BTREE_PAGE_SIZE - header[RESERVED_BYTES_AT]};
        return true;
    }
    error_set(err, STATUS_IO, "%s", strerror(errno));
    if (stream)
        fclose(stream);
    return false;
}

static void check_write(struct page_file *file, bool succeeded)
{
    if (!succeeded && !file->failure)
        file->failure = errno ? errno : EIO;
}

static void overwrite(struct page_file *file, off_t offset, const uint8_t *bytes, size_t size)
{
    check_write(file, fseeko(file->stream, offset, SEEK_SET) == 0 &&
                          fwrite(bytes, size, 1, file->stream) == 1 &&
                          fseeko(file->stream, 0, SEEK_END) == 0);
}

bool page_file_close(struct page_file *file, struct error *err)
{
    uint8_t count[PAGE_NUMBER_SIZE];
    put_big_endian(count, file->page_count, sizeof count);
    overwrite(file, PAGE_COUNT_AT, count, sizeof count);
    check_write(file, fclose(file->stream) == 0);
    return !file->failure || FAIL(err, STATUS_IO, "%s", strerror(file->failure));
}

/* The number of a page that is appended after `before` others. */
static uint32_t future_page(const struct page_file *file, size_t before)
{
    uint32_t page = file->page_count + 1 + (uint32_t)before;
    return page + (file->page_count < LOCK_PAGE && page >= LOCK_PAGE);
}

static void append_pages(struct page_file *file, const uint8_t *bytes, size_t count)
{
    static const page_bytes blank;
    uint32_t last = future_page(file, count - 1);
    bool passes_lock = last - file->page_count > count;
    size_t before_lock = passes_lock ? LOCK_PAGE - 1 - file->page_count : count;
    check_write(file, fwrite(bytes, BTREE_PAGE_SIZE, before_lock, file->stream) == before_lock);
    if (passes_lock)
        check_write(file,
                    fwrite(blank, sizeof blank, 1, file->stream) == 1 &&
                        fwrite(bytes + before_lock * BTREE_PAGE_SIZE,
                               (count - before_lock) * BTREE_PAGE_SIZE, 1, file->stream) == 1);
#ifdef SYNC_FILE_RANGE_WRITE
    /* The disk can work meanwhile, so that little is left for the fsync() at the end. */
    if (count > 1)
        sync_file_range(fileno(file->stream), (off_t)file->page_count * BTREE_PAGE_SIZE,
                        (off_t)count * BTREE_PAGE_SIZE, SYNC_FILE_RANGE_WRITE);
#endif
    file->page_count = last;
}

static bool has_room(const struct page *page, size_t room, size_t cell_size)
{
    return OFFSET_SIZE * (page->cell_count + 1) + page->cells_size + cell_size <= room;
}

/* Returns where to write the cell's bytes. */
static uint8_t *add_cell(struct page *page, size_t size)
{
    uint8_t *cell = page->cells + page->cells_size;
    page->starts[page->cell_count++] = (uint16_t)page->cells_size;
    page->cells_size += size;
    return cell;
}

/* The cell's bytes stay valid until the next cell is added. */
static const uint8_t *take_last_cell(struct page *page, size_t *size)
{
    size_t start = page->starts[--page->cell_count];
    *size = page->cells_size - start;
    page->cells_size = start;
    return page->cells + start;
}

/* Leaves the page empty. `last_child` is 0 for a leaf. Returns where the cells start. */
static size_t seal_page(struct page *page, uint8_t *bytes, size_t usable_size, bool is_index,
                        uint32_t last_child)
{
    size_t cells_at = usable_size - page->cells_size;
    memset(bytes, 0, cells_at);
    memcpy(bytes + cells_at, page->cells, page->cells_size);
    memset(bytes + usable_size, 0, BTREE_PAGE_SIZE - usable_size);
    bytes[0] = (is_index ? INDEX_PAGE : TABLE_PAGE) | (last_child ? 0 : LEAF_FLAG);
    put_big_endian(bytes + CELL_COUNT_AT, page->cell_count, OFFSET_SIZE);
    put_big_endian(bytes + CELLS_START_AT, cells_at, OFFSET_SIZE);
    uint8_t *at = last_child ? put_big_endian(bytes + LAST_CHILD_AT, last_child, PAGE_NUMBER_SIZE)
                             : bytes + LEAF_HEADER_SIZE;
    for (size_t i = 0, count = page->cell_count; i < count; i++)
        at = put_big_endian(at, cells_at + page->starts[i], OFFSET_SIZE);
    page->cell_count = page->cells_size = 0;
    return cells_at;
}

struct leaves *leaves_new(const struct page_file *file, bool is_index)
{
    struct leaves *leaves = mem_zeroed(1, sizeof *leaves);
    leaves->usable_size = file->usable_size;
    leaves->is_index = is_index;
    return leaves;
}

void leaves_free(struct leaves *leaves)
{
    VEC_RELEASE(leaves->record);
    VEC_RELEASE(leaves->full);
    VEC_RELEASE(leaves->links);
    VEC_RELEASE(leaves->open_links);
    VEC_RELEASE(leaves->dividers);
    VEC_RELEASE(leaves->keys);
    mem_free(leaves);
}

size_t leaves_full_pages(const struct leaves *leaves)
{
    return leaves->full.count;
}

static void close_leaf(struct leaves *leaves, const uint8_t *key, size_t key_size)
{
    size_t leaf = leaves->full.count;
    VEC_PUSH(leaves->dividers, leaf, key_size);
    VEC_RESERVE(leaves->keys, key_size);
    memcpy(leaves->keys.items + leaves->keys.count, key, key_size);
    leaves->keys.count += key_size;
    size_t cells_at = seal_page(&leaves->open, vec_add(&leaves->full.any, BTREE_PAGE_SIZE),
                                leaves->usable_size, leaves->is_index, 0);
    VEC_EACH (link, leaves->open_links)
        VEC_PUSH(leaves->links, leaf * BTREE_PAGE_SIZE + cells_at + link->at, link->page);
    leaves->open_links.count = 0;
}

/* A table's leaf gives its parent a copy of its last key. */
void leaves_end(struct leaves *leaves)
{
    uint8_t key[MAX_VARINT_BYTES];
    close_leaf(leaves, key, (size_t)(record_put_varint(key, (uint64_t)leaves->last_rowid) - key));
}

/* Each page starts with the number of the next. */
static void add_overflow(struct leaves *leaves, const uint8_t *bytes, size_t size)
{
    for (size_t part; size > 0; bytes += part, size -= part) {
        size_t page = leaves->full.count;
        VEC_EXTEND(leaves->full, page + 1);
        part = MIN(size, leaves->usable_size - PAGE_NUMBER_SIZE);
        memcpy(leaves->full.items[page].bytes + PAGE_NUMBER_SIZE, bytes, part);
        if (part < size)
            VEC_PUSH(leaves->links, page * BTREE_PAGE_SIZE, page + 1);
    }
}

/* How much of a row stays in its leaf. The format prescribes these formulas. */
static size_t local_size(size_t usable_size, size_t size)
{
    size_t most = usable_size - 35;
    if (size <= most)
        return size;
    size_t least = (usable_size - 12) * 32 / 255 - 23;
    size_t local = least + (size - least) % (usable_size - PAGE_NUMBER_SIZE);
    return local <= most ? local : least;
}

void leaves_add_row(struct leaves *leaves, int64_t rowid, const struct record_value *values,
                    size_t count)
{
    record_encode(&leaves->record, values, count);
    size_t size = leaves->record.count, local = local_size(leaves->usable_size, size);
    size_t rest_size = local + (local < size ? PAGE_NUMBER_SIZE : 0);
    struct page *page = &leaves->open;
    if (!has_room(page, leaves->usable_size - LEAF_HEADER_SIZE,
                  record_varint_size(size) + record_varint_size((uint64_t)rowid) + rest_size))
        leaves_end(leaves);
    uint8_t *cell = page->cells + page->cells_size;
    uint8_t *at = record_put_varint(record_put_varint(cell, size), (uint64_t)rowid);
    add_cell(page, (size_t)(at - cell) + rest_size);
    memcpy(at, leaves->record.items, local);
    if (local < size) {
        VEC_PUSH(leaves->open_links, (size_t)(at - page->cells) + local, leaves->full.count);
        add_overflow(leaves, leaves->record.items + local, size - local);
    }
    leaves->last_rowid = rowid;
}

static size_t entry_size(const record_bytes *record)
{
    assert(record->count <= MOST_ENTRY_BYTES);
    return record_varint_size(record->count) + record->count;
}

static void put_entry(uint8_t *cell, const record_bytes *record)
{
    memcpy(record_put_varint(cell, record->count), record->items, record->count);
}

/* A full leaf of an index moves its last cell up to its parent. */
void leaves_add_entry(struct leaves *leaves, const struct record_value *values, size_t count)
{
    record_encode(&leaves->record, values, count);
    size_t size = entry_size(&leaves->record);
    if (!has_room(&leaves->open, leaves->usable_size - LEAF_HEADER_SIZE, size)) {
        size_t key_size;
        const uint8_t *key = take_last_cell(&leaves->open, &key_size);
        close_leaf(leaves, key, key_size);
    }
    put_entry(add_cell(&leaves->open, size), &leaves->record);
}

void leaves_end_with_entry(struct leaves *leaves, const struct record_value *values, size_t count)
{
    uint8_t key[MAX_VARINT_BYTES + MOST_ENTRY_BYTES];
    record_encode(&leaves->record, values, count);
    size_t size = entry_size(&leaves->record);
    put_entry(key, &leaves->record);
    close_leaf(leaves, key, size);
}

struct btree *btree_new(struct page_file *file, uint32_t root_page, bool is_index)
{
    struct btree *tree = mem_zeroed(1, sizeof *tree);
    tree->file = file;
    tree->root_page = root_page;
    tree->is_index = is_index;
    return tree;
}

static uint32_t append_sealed(struct btree *tree, struct page *page, uint32_t last_child)
{
    page_bytes bytes;
    seal_page(page, bytes, tree->file->usable_size, tree->is_index, last_child);
    append_pages(tree->file, bytes, 1);
    return tree->file->page_count;
}

/* A full interior page moves its last cell up to its parent. */
static void add_child(struct btree *tree, size_t level, uint32_t child, const uint8_t *key,
                      size_t key_size)
{
    struct page *page = &tree->levels[level];
    size_t size = PAGE_NUMBER_SIZE + key_size;
    if (!has_room(page, tree->file->usable_size - INTERIOR_HEADER_SIZE, size)) {
        size_t last_size;
        const uint8_t *last = take_last_cell(page, &last_size);
        add_child(tree, level + 1, append_sealed(tree, page, page->last_child),
                  last + PAGE_NUMBER_SIZE, last_size - PAGE_NUMBER_SIZE);
    }
    memcpy(put_big_endian(add_cell(page, size), child, PAGE_NUMBER_SIZE), key, key_size);
    page->last_child = child;
}

void btree_take(struct btree *tree, struct leaves *leaves)
{
    if (leaves->full.count == 0)
        return;
    const struct page_file before = *tree->file;
    uint8_t *bytes = (uint8_t *)leaves->full.items;
    VEC_EACH (link, leaves->links)
        put_big_endian(bytes + link->at, future_page(&before, link->page), PAGE_NUMBER_SIZE);
    VEC_EACH (link, leaves->open_links)
        put_big_endian(leaves->open.cells + link->at, future_page(&before, link->page),
                       PAGE_NUMBER_SIZE);
    append_pages(tree->file, bytes, leaves->full.count);
    const uint8_t *key = leaves->keys.items;
    VEC_EACH (divider, leaves->dividers) {
        add_child(tree, 0, future_page(&before, divider->leaf), key, divider->key_size);
        key += divider->key_size;
    }
    leaves->full.count = leaves->links.count = leaves->open_links.count = 0;
    leaves->dividers.count = leaves->keys.count = 0;
}

void btree_finish(struct btree *tree, struct leaves *last)
{
    btree_take(tree, last);
    struct page *top = &last->open;
    uint32_t child = 0;
    for (struct page *parent = tree->levels; parent->cell_count > 0; top = parent++)
        child = append_sealed(tree, top, child);
    page_bytes bytes;
    seal_page(top, bytes, tree->file->usable_size, tree->is_index, child);
    overwrite(tree->file, (off_t)(tree->root_page - 1) * BTREE_PAGE_SIZE, bytes, sizeof bytes);
    mem_free(tree);
}
