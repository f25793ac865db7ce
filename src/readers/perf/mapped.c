#include "readers/perf/mapped.h"

#include "containers/buf.h"
#include "readers/perf/words.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <sys/ioctl.h>
#endif

static str_id add_text(struct mapped_files *files, struct bytes text)
{
    return strings_add_text(&files->strings, (const char *)text.data, text.length);
}

static struct mapped_file *file_at(struct mapped_files *files, struct bytes path)
{
    str_id id = add_text(files, path);
    size_t index = map_index(&files->numbers, id, files->list.count);
    if (index == files->list.count)
        VEC_PUSH(files->list, .path = id);
    return &files->list.items[index];
}

static void note_build_id(struct mapped_files *files, struct mapped_file *file, struct bytes digits)
{
    str_id id = add_text(files, digits);
    file->is_ambiguous |= file->build_id && file->build_id != id;
    file->build_id = id;
}

/* The mappings of a process that started before the recording have no inode generation. */
static void note_inode(struct mapped_file *file, struct bytes fields)
{
    int64_t inode, generation;
    take_first_word(&fields);
    if (!parse_decimal(take_first_word(&fields), &inode) ||
        !parse_decimal(take_first_word(&fields), &generation))
        return;
    file->is_ambiguous |=
        (file->inode && file->inode != (uint64_t)inode) ||
        (file->generation && generation && file->generation != (uint64_t)generation);
    file->inode = (uint64_t)inode;
    file->generation = generation ? (uint64_t)generation : file->generation;
}

/* Removes all up to the first `end`, and returns what was before it. */
static struct bytes take_until(struct bytes *text, char end)
{
    const uint8_t *at = text->length > 0 ? memchr(text->data, end, text->length) : NULL;
    struct bytes taken = at ? between(text->data, at) : *text;
    *text = between(at ? at + 1 : end_of(*text), end_of(*text));
    return taken;
}

static bool parse_number(struct bytes word, uint64_t *value)
{
    drop_prefix(&word, "0x");
    return parse_hex(word, value);
}

/* PID/TID: [START(LENGTH) @ OFFSET (DEVICE INODE GENERATION | <BUILD_ID>)]: r-xp PATH */
void mapped_add_record(struct mapped_files *files, struct bytes payload)
{
    struct mapping mapping;
    take_until(&payload, '[');
    struct bytes fields = take_until(&payload, ']');
    if (!parse_number(take_until(&fields, '('), &mapping.start) ||
        !parse_number(take_until(&fields, ')'), &mapping.length) || !drop_prefix(&fields, " @") ||
        !parse_number(take_first_word(&fields), &mapping.offset) || !drop_prefix(&payload, ":") ||
        !contains(take_first_word(&payload), "x"))
        return;
    struct mapped_file *file = file_at(files, trimmed(payload));
    VEC_ADD(file->mappings, mapping);
    if (drop_prefix(&fields, " <"))
        note_build_id(files, file, take_until(&fields, '>'));
    else
        note_inode(file, fields);
}

void mapped_add_build_id(struct mapped_files *files, struct bytes line)
{
    struct bytes digits = take_until(&line, ' ');
    if (digits.length > 2)
        note_build_id(files, file_at(files, trimmed(line)), digits);
}

/* A new file often gets the inode of the one that it replaces, but never its generation. */
static bool is_of_another_generation(const char *path, uint64_t generation)
{
    bool differs = false;
#ifdef __linux__
    long now = 0;
    int descriptor = generation ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        differs = ioctl(descriptor, FS_IOC_GETVERSION, &now) == 0 && (uint32_t)now != generation;
        close(descriptor);
    }
#endif
    return differs;
}

/* An overlay file system may put a layer's number in the upper bits of an inode. */
static bool is_untouched(const struct mapped_files *files, const struct mapped_file *file)
{
    const char *path = strings_get(&files->strings, file->path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (uint32_t)status.st_ino == (uint32_t)file->inode &&
           status.st_ctime <= files->recorded_at &&
           !is_of_another_generation(path, file->generation);
}

static struct elf_file *open_build(const char *path, const char *build_id)
{
    struct elf_file *elf = elf_open(path);
    if (elf && elf_has_build_id(elf, build_id))
        return elf;
    elf_close(elf);
    return NULL;
}

/* perf record keeps a copy of each file whose build id it notes. */
static struct elf_file *open_cached(const char *build_id)
{
    const char *home = getenv("HOME");
    struct buf path = {0};
    buf_printf(&path, "%s/.debug/.build-id/%.2s/%s/elf", home ? home : "", build_id, build_id + 2);
    struct elf_file *elf = open_build(path.data, build_id);
    buf_release(&path);
    return elf;
}

/* perf notes build ids only for files in which a sample fell, not for those of its callers. */
static struct elf_file *open_recorded(const struct mapped_files *files,
                                      const struct mapped_file *file)
{
    const char *path = strings_get(&files->strings, file->path);
    const char *build_id = strings_get(&files->strings, file->build_id);
    if (!build_id || strlen(build_id) <= 2)
        return is_untouched(files, file) ? elf_open(path) : NULL;
    struct elf_file *elf = open_build(path, build_id);
    return elf ? elf : open_cached(build_id);
}

const struct mapped_file *mapped_open(struct mapped_files *files, struct bytes path)
{
    struct mapped_file *file = file_at(files, path);
    if (file->is_ambiguous)
        return NULL;
    if (!file->was_sought)
        file->elf = open_recorded(files, file);
    file->was_sought = true;
    return file->elf ? file : NULL;
}

void mapped_release(struct mapped_files *files)
{
    VEC_EACH (file, files->list) {
        elf_close(file->elf);
        VEC_RELEASE(file->mappings);
    }
    VEC_RELEASE(files->list);
    map_release(&files->numbers);
    strings_release(&files->strings);
}
