/*
 * INSERT and CREATE INDEX cost several times what reading a trace does. But a b-tree whose keys
 * arrive in order needs no searching, balancing or cache: keep one open page on each level, and
 * when one is full, append it to the file and give its number and last key to the level above.
 * At the end, the top page goes where the schema expects the root.
 *
 * The format is stable, and described at https://sqlite.org/fileformat2.html#b_tree_pages
 */
#include "sql/btree.h"

#include <errno.h>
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
    LOCK_PAGE =
        (1 << 30) / BTREE_PAGE_SIZE + 1, /* SQLite locks its bytes, and stores nothing there */
    MAX_LEVELS = 20,                     /* SQLite's own limit */
};

struct page {
    uint8_t bytes[BTREE_PAGE_SIZE];
    size_t cell_count, cells_size, last_cell_size;
    uint32_t last_child; /* that of the last cell */
};

struct btree {
    struct page_file *file;
    uint32_t root_page;
    bool is_index;
    int64_t last_rowid;
    record_bytes record;
    struct page levels[MAX_LEVELS]; /* the leaf first */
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

static uint32_t page_after(uint32_t page)
{
    return page + 1 == LOCK_PAGE ? page + 2 : page + 1;
}

static uint32_t append_page(struct page_file *file, const uint8_t *bytes)
{
    static const uint8_t blank[BTREE_PAGE_SIZE];
    if (file->page_count + 1 == LOCK_PAGE)
        check_write(file, fwrite(blank, sizeof blank, 1, file->stream) == 1);
    check_write(file, fwrite(bytes, BTREE_PAGE_SIZE, 1, file->stream) == 1);
    file->page_count = page_after(file->page_count);
    return file->page_count;
}

/* Each page starts with the number of the next. Returns the first's. */
static uint32_t append_overflow(struct page_file *file, const uint8_t *bytes, size_t size)
{
    uint32_t first = page_after(file->page_count);
    while (size > 0) {
        uint8_t page[BTREE_PAGE_SIZE] = {0};
        size_t part = MIN(size, file->usable_size - PAGE_NUMBER_SIZE);
        uint32_t next = part < size ? page_after(page_after(file->page_count)) : 0;
        memcpy(put_big_endian(page, next, PAGE_NUMBER_SIZE), bytes, part);
        append_page(file, page);
        bytes += part;
        size -= part;
    }
    return first;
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

struct btree *btree_new(struct page_file *file, uint32_t root_page, bool is_index)
{
    struct btree *tree = mem_zeroed(1, sizeof *tree);
    tree->file = file;
    tree->root_page = root_page;
    tree->is_index = is_index;
    return tree;
}

static size_t offsets_end(const struct btree *tree, size_t level)
{
    return (level ? INTERIOR_HEADER_SIZE : LEAF_HEADER_SIZE) +
           OFFSET_SIZE * tree->levels[level].cell_count;
}

static size_t cells_start(const struct btree *tree, size_t level)
{
    return tree->file->usable_size - tree->levels[level].cells_size;
}

static const uint8_t *seal_page(struct btree *tree, size_t level, uint32_t last_child)
{
    struct page *page = &tree->levels[level];
    page->bytes[0] = (tree->is_index ? INDEX_PAGE : TABLE_PAGE) | (level ? 0 : LEAF_FLAG);
    put_big_endian(page->bytes + CELL_COUNT_AT, page->cell_count, OFFSET_SIZE);
    put_big_endian(page->bytes + CELLS_START_AT, cells_start(tree, level), OFFSET_SIZE);
    if (level)
        put_big_endian(page->bytes + LAST_CHILD_AT, last_child, PAGE_NUMBER_SIZE);
    return page->bytes;
}

static void add_cell(struct btree *tree, size_t level, const uint8_t *cell, size_t size);

/* A table's leaf sends up a copy of its last key. Any other page gives up its last cell. */
static void flush_page(struct btree *tree, size_t level)
{
    struct page *page = &tree->levels[level];
    uint8_t divider[BTREE_PAGE_SIZE];
    uint8_t *end = divider + PAGE_NUMBER_SIZE;
    if (level == 0 && !tree->is_index) {
        end = record_put_varint(end, (uint64_t)tree->last_rowid);
    } else {
        size_t key_at = level ? PAGE_NUMBER_SIZE : 0;
        memcpy(end, page->bytes + cells_start(tree, level) + key_at, page->last_cell_size - key_at);
        end += page->last_cell_size - key_at;
        page->cell_count--;
        page->cells_size -= page->last_cell_size;
    }
    uint32_t number = append_page(tree->file, seal_page(tree, level, page->last_child));
    *page = (struct page){0};
    put_big_endian(divider, number, PAGE_NUMBER_SIZE);
    add_cell(tree, level + 1, divider, (size_t)(end - divider));
    tree->levels[level + 1].last_child = number;
}

static void add_cell(struct btree *tree, size_t level, const uint8_t *cell, size_t size)
{
    if (offsets_end(tree, level) + OFFSET_SIZE + size > cells_start(tree, level))
        flush_page(tree, level);
    struct page *page = &tree->levels[level];
    size_t offset = cells_start(tree, level) - size;
    memcpy(page->bytes + offset, cell, size);
    put_big_endian(page->bytes + offsets_end(tree, level), offset, OFFSET_SIZE);
    page->cell_count++;
    page->cells_size += size;
    page->last_cell_size = size;
}

void btree_add_row(struct btree *tree, int64_t rowid, const struct record_value *values,
                   size_t count)
{
    record_encode(&tree->record, values, count);
    size_t size = tree->record.count;
    size_t local = local_size(tree->file->usable_size, size);
    uint8_t cell[BTREE_PAGE_SIZE];
    uint8_t *at = record_put_varint(record_put_varint(cell, size), (uint64_t)rowid);
    memcpy(at, tree->record.items, local);
    at += local;
    if (local < size) {
        uint32_t rest = append_overflow(tree->file, tree->record.items + local, size - local);
        at = put_big_endian(at, rest, PAGE_NUMBER_SIZE);
    }
    add_cell(tree, 0, cell, (size_t)(at - cell));
    tree->last_rowid = rowid;
}

/* Integers are too short to overflow. */
void btree_add_entry(struct btree *tree, const struct record_value *values, size_t count)
{
    record_encode(&tree->record, values, count);
    uint8_t cell[BTREE_PAGE_SIZE];
    uint8_t *at = record_put_varint(cell, tree->record.count);
    memcpy(at, tree->record.items, tree->record.count);
    add_cell(tree, 0, cell, (size_t)(at - cell) + tree->record.count);
}

void btree_finish(struct btree *tree)
{
    size_t level = 0;
    uint32_t child = 0;
    for (; tree->levels[level + 1].cell_count > 0; level++)
        child = append_page(tree->file, seal_page(tree, level, child));
    overwrite(tree->file, (off_t)(tree->root_page - 1) * BTREE_PAGE_SIZE,
              seal_page(tree, level, child), BTREE_PAGE_SIZE);
    VEC_RELEASE(tree->record);
    mem_free(tree);
}
