#include "support/test.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void make_parents(const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *parent = textf("%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            fail_at(HERE, "cannot make %s: %s", parent, strerror(errno));
    }
}

const char *write_bytes(const char *path, const void *bytes, size_t length)
{
    make_parents(path);
    FILE *file = fopen(path, "wb");
    if (!file)
        fail_at(HERE, "cannot create %s: %s", path, strerror(errno));
    size_t written = fwrite(bytes, 1, length, file);
    if (fclose(file) != 0 || written != length)
        fail_at(HERE, "cannot write %s", path);
    return path;
}

const char *write_text(const char *path, const char *text)
{
    return write_bytes(path, text, strlen(text));
}

const char *save_as(struct trace *t, const char *path)
{
    make_parents(path);
    if (!trace_save(t, path))
        fail_at(HERE, "cannot write %s", path);
    return path;
}

const char *save(struct trace *t)
{
    return save_as(t, "trace.bin");
}

const struct buf *read_file(const char *path)
{
    struct buf *contents = new_buf();
    struct error err;
    if (!buf_add_file(contents, path, &err))
        fail_at(HERE, "%s", err.message);
    return contents;
}

const char *list_directory(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        fail_at(HERE, "cannot list %s: %s", path, strerror(errno));
    struct buf *names = new_buf();
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!text_equal(name, ".") && !text_equal(name, "..")) {
            buf_separate(names, " ");
            buf_add_string(names, name);
        }
        free(entries[i]);
    }
    free(entries);
    return buf_string(names);
}

const char *sample_recording(const char *name)
{
    const struct buf *contents = read_file(project_path(textf("samples/%s", name)));
    return write_bytes(name, contents->data, contents->length);
}

const char *orders_recording(void)
{
    const char *names = list_directory(project_path("samples/orders"));
    while (*names) {
        size_t length = strcspn(names, " ");
        sample_recording(textf("orders/%.*s", (int)length, names));
        names += length + strspn(names + length, " ");
    }
    return "orders";
}

int planted_line(const char *file, const char *fault)
{
    const char *folder = strchr(file, '/') ? "samples" : "samples/shop/src";
    const char *source = buf_string(read_file(project_path(textf("%s/%s", folder, file))));
    const char *mark = strstr(source, textf("// planted: %s\n", fault));
    if (!mark)
        fail_at(HERE, "no line of %s is marked as the planted %s", file, fault);
    int line = 1;
    for (const char *at = source; at < mark; at++)
        line += *at == '\n';
    return line;
}

const char *next_code_block(const char **text, const char *language)
{
    const char *fence = textf("```%s\n", language);
    const char *start = strstr(*text, fence);
    if (!start)
        return NULL;
    start += strlen(fence);
    *text = strstr(start, "```\n");
    if (!*text)
        fail_at(HERE, "a block is not closed:\n%.200s", start);
    return textf("%.*s", (int)(*text - start), start);
}
