#include "sql/catalog.h"

#include "base/embedded.h"
#include "containers/buf.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

#define COMMENT "-- "

static char *take_word(const char **at)
{
    *at += strspn(*at, " ");
    size_t length = strcspn(*at, " ,");
    *at += length;
    return mem_copy_text(*at - length, length);
}

static void add_column(struct catalog_entry *entry, const char *line)
{
    const char *comment = strstr(line, COMMENT);
    struct catalog_column column = {0};
    column.name = take_word(&line);
    column.type = take_word(&line);
    column.meaning = mem_copy_string(comment ? comment + strlen(COMMENT) : "");
    VEC_ADD(entry->columns, column);
}

/* `comment` holds the comment lines since the last blank one. */
static void parse_line(catalog *entries, const char *line, struct buf *comment)
{
    bool is_view = text_starts_with(line, "CREATE VIEW ");
    if (is_view || text_starts_with(line, "CREATE TABLE ")) {
        const char *name = strchr(line + strlen("CREATE "), ' ');
        VEC_PUSH(*entries, take_word(&name), buf_detach(comment), .is_view = is_view);
    } else if (text_starts_with(line, COMMENT)) {
        buf_separate(comment, " ");
        buf_add_string(comment, line + strlen(COMMENT));
    } else if (!*line) {
        buf_truncate(comment, 0);
    } else if (*line == ' ' && entries->count > 0 && !VEC_LAST(*entries)->is_view) {
        add_column(VEC_LAST(*entries), line);
    }
}

static void parse_file(catalog *entries, const char *path)
{
    struct buf comment = {0};
    for (const char *at = embedded_file(path)->text; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = mem_copy_text(at, length);
        parse_line(entries, line, &comment);
        mem_free(line);
        at += length + (at[length] == '\n');
    }
    buf_release(&comment);
}

catalog catalog_load(void)
{
    catalog entries = {0};
    parse_file(&entries, "schemas/tables.sql");
    parse_file(&entries, "schemas/views.sql");
    return entries;
}

void catalog_release(catalog *entries)
{
    VEC_EACH (entry, *entries) {
        VEC_EACH (column, entry->columns) {
            mem_free(column->name);
            mem_free(column->type);
            mem_free(column->meaning);
        }
        VEC_RELEASE(entry->columns);
        mem_free(entry->name);
        mem_free(entry->meaning);
    }
    VEC_RELEASE(*entries);
}

char *catalog_declaration(const char *table)
{
    struct buf opening = {0};
    buf_printf(&opening, "CREATE TABLE %s (", table);
    const char *start = strstr(embedded_file("schemas/tables.sql")->text, opening.data);
    const char *end = start ? strstr(start, "\n);") : NULL;
    if (!end)
        abort();
    buf_release(&opening);
    return mem_copy_text(start, (size_t)(end - start) + strlen("\n)"));
}

bool catalog_has_key(const char *table)
{
    char *declaration = catalog_declaration(table);
    bool has_key = strstr(declaration, " INTEGER PRIMARY KEY,") != NULL;
    mem_free(declaration);
    return has_key;
}

void catalog_offer(struct suggestion *suggestion, bool columns)
{
    catalog entries = catalog_load();
    VEC_EACH (entry, entries) {
        if (!columns) {
            suggestion_offer(suggestion, entry->name);
            continue;
        }
        VEC_EACH (column, entry->columns)
            suggestion_offer(suggestion, column->name);
    }
    catalog_release(&entries);
}
