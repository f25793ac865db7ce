#include "load/contents.h"

#include "containers/buf.h"

#include <string.h>

enum { MOST_LINK_HOPS = 40, MOST_ANCESTORS = 256 };

void paths_add_ancestors(struct interner *paths, const char *path)
{
    const char *slash = path;
    for (int i = 0; i < MOST_ANCESTORS && (slash = strchr(slash, '/')); i++)
        interner_add(paths, path, (size_t)(slash++ - path));
}

/* Walks from `path` along `steps`, but never above the root. False if they tried to. */
static bool follow(struct buf *path, size_t root_length, const char *steps)
{
    bool stays_inside = true;
    for (size_t length; *steps; steps += length + (steps[length] == '/')) {
        length = strcspn(steps, "/");
        if (length > 2 || strspn(steps, ".") < length)
            buf_printf(path, "/%.*s", (int)length, steps);
        else if (length == 2 && path->length > root_length)
            buf_truncate(path, (size_t)(strrchr(path->data, '/') - path->data));
        else if (length == 2)
            stays_inside = false;
    }
    return stays_inside;
}

/* Returns NULL if the link points outside the archive. */
static char *target_of(const struct contents *contents, const struct member *link, const char *path)
{
    struct buf target = {0};
    size_t root_length = strlen(contents->root);
    buf_add_string(&target, link->is_hard_link ? contents->root : path);
    bool is_inside =
        link->is_hard_link || (*link->target != '/' && follow(&target, root_length, ".."));
    if (is_inside && follow(&target, root_length, link->target))
        return buf_detach(&target);
    buf_release(&target);
    return NULL;
}

static bool add_new(struct interner *paths, const struct buf *path)
{
    size_t known = paths->entries.count;
    return interner_add(paths, path->data, path->length) > known;
}

char *contents_add(struct contents *contents, const struct member *member, bool *is_repeat)
{
    struct buf path = {0};
    buf_add_string(&path, contents->root);
    follow(&path, path.length, member->name);
    paths_add_ancestors(&contents->directories, path.data);
    *is_repeat = false;
    if (member->kind == MEMBER_DIRECTORY)
        add_new(&contents->directories, &path);
    else if (member->kind != MEMBER_LINK)
        *is_repeat = !add_new(&contents->files, &path);
    else if (add_new(&contents->link_paths, &path))
        VEC_PUSH(contents->links, mem_copy_string(path.data),
                 target_of(contents, member, path.data));
    return buf_detach(&path);
}

/* The link that `path` is or leads through, or NULL. */
static const struct link *first_link_in(const struct contents *contents, const char *path)
{
    size_t length = 0;
    for (int i = 0; i < MOST_ANCESTORS && path[length]; i++) {
        length += 1 + strcspn(path + length + 1, "/");
        size_t number = interner_find(&contents->link_paths, path, length);
        if (number)
            return &contents->links.items[number - 1];
    }
    return NULL;
}

char *contents_real_path(const struct contents *contents, const char *path)
{
    char *real = mem_copy_string(path);
    for (int hops = 0; hops < MOST_LINK_HOPS; hops++) {
        const struct link *link = first_link_in(contents, real);
        if (!link)
            return real;
        if (!link->target)
            break;
        struct buf next = {0};
        buf_printf(&next, "%s%s", link->target, real + strlen(link->path));
        mem_free(real);
        real = buf_detach(&next);
    }
    mem_free(real);
    return NULL;
}

bool contents_resolve(const struct contents *contents, const struct link *link)
{
    char *real = contents_real_path(contents, link->path);
    bool is_member = real && (interner_find(&contents->files, real, strlen(real)) ||
                              interner_find(&contents->directories, real, strlen(real)));
    mem_free(real);
    return is_member;
}

void contents_release(struct contents *contents)
{
    VEC_EACH (link, contents->links) {
        mem_free(link->path);
        mem_free(link->target);
    }
    VEC_RELEASE(contents->links);
    interner_release(&contents->files);
    interner_release(&contents->directories);
    interner_release(&contents->link_paths);
}
