#include "load/walk.h"

#include "base/limits.h"
#include "input/members.h"
#include "load/contents.h"
#include "load/load.h"
#include "memory/growth.h"
#include "readers/reader.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

/* The members of one archive that are to be read, when not all are. */
struct choice {
    const struct found_file *files;
    size_t count, left;
    bool *is_done;
    char **targets;             /* where each leads, if it is a link or lies behind one */
    const char *link;           /* NULL, or the link that named the only member */
    struct interner containers; /* every path that leads to one of them */
};

struct walk {
    const struct visitor *visitor;
    size_t archive_length; /* see struct found_file */
    int depth;
    struct choice *choice; /* NULL for all */
};

static bool miss(struct walk walk, const struct found_file *file, enum miss kind, const char *cause,
                 struct error *err)
{
    return walk.visitor->miss(walk.visitor->context, file, kind, cause, err) ||
           FAIL_IN(err, "%s", input_display_name(file->path));
}

bool fail_on_miss(void *context, const struct found_file *file, enum miss kind, const char *cause,
                  struct error *err)
{
    return FAIL(err, STATUS_IO, "%s", cause);
}

static bool fail_inflated(const char *path, struct error *err)
{
    return FAIL(err, STATUS_IO,
                "%s: inflates to more than %d times its size, which is the limit; unpack it first "
                "if you trust it",
                input_display_name(path), MOST_INFLATION_RATIO);
}

static bool walk_archive(struct walk walk, const struct found_file *file, struct stream *stream,
                         struct error *err);

/* Closes the stream. */
static bool walk_stream(struct walk walk, const struct found_file *file, struct stream *stream,
                        struct error *err)
{
    bool ok = true;
    if (starts_archive(stream_peek(stream, READER_HEAD_BYTES)))
        ok = walk.depth < MOST_ARCHIVE_DEPTH
                 ? walk_archive(walk, file, stream, err)
                 : miss(walk, file, MISS_LOSS, "archives are nested too deeply", err);
    else if (!walk.choice)
        ok = walk.visitor->read(walk.visitor->context, file, stream, err) ||
             FAIL_IN(err, "%s", input_display_name(file->path));
    if (stream_end(stream) == STREAM_REFUSED)
        ok = fail_inflated(file->path, err);
    stream_close(stream);
    return ok;
}

/* Says whether to open the member. A chosen member is read whole, under the name asked for. */
static bool choose(struct walk *walk, struct found_file *file)
{
    struct choice *choice = walk->choice;
    const struct found_file *chosen =
        bsearch(file, choice->files, choice->count, sizeof *file, found_file_compare);
    if (!chosen)
        return interner_find(&choice->containers, file->path, strlen(file->path));
    if (choice->is_done[chosen - choice->files])
        return false;
    choice->is_done[chosen - choice->files] = true;
    choice->left--;
    file->named = chosen->named;
    if (choice->link) {
        mem_free(file->path);
        file->path = mem_copy_string(choice->link);
    }
    walk->choice = NULL;
    return true;
}

static bool walk_member(struct walk walk, struct members *members, const struct member *member,
                        struct contents *contents, struct error *err)
{
    bool is_repeat, ok = true;
    struct found_file file = {.path = contents_add(contents, member, &is_repeat),
                              .bytes = member->bytes,
                              .archive_length = walk.archive_length};
    if (member->kind == MEMBER_SPECIAL && !walk.choice)
        ok = miss(walk, &file, MISS_SPECIAL, "not a regular file", err);
    else if (member->kind == MEMBER_FILE && is_repeat && !walk.choice)
        ok = miss(walk, &file, MISS_UNOPENED, "a later file of the same name in the archive", err);
    else if (member->kind == MEMBER_FILE && !is_repeat && (!walk.choice || choose(&walk, &file)))
        ok = walk_stream(walk, &file, members_stream(members), err);
    mem_free(file.path);
    return ok;
}

/* A link to a member adds nothing. A link that leads outside the archive is never followed. */
static bool miss_dangling_links(struct walk walk, const struct contents *contents,
                                struct error *err)
{
    VEC_EACH (link, contents->links) {
        if (!contents_resolve(contents, link) &&
            !miss(walk, &(struct found_file){.path = link->path}, MISS_UNOPENED,
                  "a link to a file that is not in the archive", err))
            return false;
    }
    return true;
}

static void note_targets(struct choice *choice, const struct contents *contents)
{
    for (size_t i = 0; i < choice->count; i++) {
        char *real = choice->is_done[i] || choice->targets[i]
                         ? NULL
                         : contents_real_path(contents, choice->files[i].path);
        if (real && !text_equal(real, choice->files[i].path))
            choice->targets[i] = real;
        else
            mem_free(real);
    }
}

static bool walk_archive(struct walk walk, const struct found_file *file, struct stream *stream,
                         struct error *err)
{
    struct members *members = members_open(stream, file->path);
    struct contents contents = {input_display_name(file->path)};
    struct member member;
    bool ok = true;
    if (walk.depth++ == 0)
        walk.archive_length = strlen(file->path);
    while (ok && (!walk.choice || walk.choice->left > 0) && members_next(members, &member))
        ok = walk_member(walk, members, &member, &contents, err);
    if (walk.choice)
        note_targets(walk.choice, &contents);
    else if (ok)
        ok =
            miss_dangling_links(walk, &contents, err) &&
            (!members_damage(members) || miss(walk, file, MISS_LOSS, members_damage(members), err));
    contents_release(&contents);
    members_close(members);
    return ok;
}

static bool walk_file(struct walk walk, const struct found_file *file, struct error *err)
{
    if (file->is_read)
        return true;
    if (file->cause)
        return miss(walk, file, file->is_lost ? MISS_LOSS : MISS_UNOPENED, file->cause, err);
    if (file->is_special)
        return miss(walk, file, MISS_SPECIAL, "not a regular file", err);
    growth_name_input(input_display_name(file->path));
    struct error cause;
    struct stream *stream = stream_open(file->path, &cause);
    if (!stream)
        return miss(walk, file, MISS_UNOPENED, cause.message, err);
    _Atomic int64_t *done_bytes = walk.visitor->done_bytes;
    if (!done_bytes)
        return walk_stream(walk, file, stream, err);
    int64_t done_before = *done_bytes;
    stream_count_into(stream, done_bytes);
    bool ok = walk_stream(walk, file, stream, err);
    *done_bytes = done_before + file->bytes;
    return ok;
}

static bool walk_chosen(struct walk walk, const struct found_file *files, size_t count,
                        const char *link, struct error *err);

/* A link may come after its target, so each link takes another pass. No member is read twice. */
static bool walk_unfound(struct walk walk, const struct choice *choice, size_t index,
                         struct error *err)
{
    struct found_file asked = choice->files[index], target = asked;
    asked.path = choice->link ? (char *)choice->link : asked.path;
    target.path = choice->targets[index];
    if (!target.path)
        return miss(walk, &asked, MISS_UNOPENED, "no such file in an archive", err);
    for (size_t i = 0; i < choice->count; i++) {
        if (text_equal(target.path, choice->files[i].path) ||
            (i < index && text_equal(target.path, choice->targets[i])))
            return true;
    }
    return walk_chosen(walk, &target, 1, asked.path, err);
}

/* Reads all the chosen members in one pass over their archive. */
static bool walk_chosen(struct walk walk, const struct found_file *files, size_t count,
                        const char *link, struct error *err)
{
    struct choice choice = {
        files, count, count, mem_zeroed(count, sizeof(bool)), mem_zeroed(count, sizeof(char *)),
        link};
    for (size_t i = 0; i < count; i++)
        paths_add_ancestors(&choice.containers, files[i].path);
    struct found_file archive = {.path = mem_copy_text(files->path, files->archive_length),
                                 .named = true};
    walk.choice = &choice;
    bool ok = walk_file(walk, &archive, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = choice.is_done[i] || walk_unfound(walk, &choice, i, err);
    for (size_t i = 0; i < count; i++)
        mem_free(choice.targets[i]);
    mem_free(archive.path);
    mem_free(choice.is_done);
    mem_free(choice.targets);
    interner_release(&choice.containers);
    return ok;
}

static bool share_archive(const struct found_file *a, const struct found_file *b)
{
    return a->archive_length > 0 && a->archive_length == b->archive_length &&
           memcmp(a->path, b->path, a->archive_length) == 0;
}

bool walk_files(const struct found_file *files, size_t count, const struct visitor *visitor,
                struct error *err)
{
    struct walk walk = {visitor};
    bool ok = true;
    for (size_t first = 0, end = 1; ok && first < count; first = end++) {
        while (end < count && share_archive(&files[first], &files[end]))
            end++;
        ok = files[first].archive_length ? walk_chosen(walk, files + first, end - first, NULL, err)
                                         : walk_file(walk, &files[first], err);
    }
    return ok;
}
