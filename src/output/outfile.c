#include "output/outfile.h"

#include "base/cleanup.h"
#include "containers/buf.h"
#include "memory/mem.h"
#include "text/text.h"
#include "text/units.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const struct outfile *file, struct error *err)
{
    if (errno == EPIPE && file->stream == stdout)
        return FAIL(err, STATUS_IO, "%s", ""); /* a reader such as `head` has had enough */
    return FAIL(err, STATUS_IO, "cannot write %s: %s", file->name, strerror(errno));
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_temporary(struct outfile *file, const char *path, mode_t mode)
{
    char *resolved = realpath(path, NULL);
    file->destination = mem_copy_string(resolved ? resolved : path);
    free(resolved);
    struct buf name = {0};
    /* The name is hidden, so that no glob matches a file that `kill -9` leaves behind. */
    const char *slash = strrchr(file->destination, '/');
    buf_add(&name, file->destination, slash ? (size_t)(slash + 1 - file->destination) : 0);
    buf_add_string(&name, ".t9-XXXXXX");
    int descriptor = cleanup_create_file(name.data);
    if (descriptor < 0) {
        buf_release(&name);
        return NULL;
    }
    file->temporary = buf_detach(&name);
    fchmod(descriptor, mode);
    return mem_require(fdopen(descriptor, "wb"));
}

bool outfile_is_stdout(const char *path)
{
    return !path || text_equal(path, "-") || text_equal(path, "/dev/stdout");
}

/* Returns the descriptor of /dev/stderr or /dev/fd/N, or -1. It may lead to a log, which must not
 * be replaced. */
static int descriptor_named(const char *path)
{
    int64_t number;
    if (text_equal(path, "/dev/stderr"))
        return STDERR_FILENO;
    bool is_numbered = text_starts_with(path, "/dev/fd/") &&
                       integer_parse(path + strlen("/dev/fd/"), &number) && number >= 0 &&
                       number <= INT_MAX;
    return is_numbered ? (int)number : -1;
}

bool outfile_is_stream(const char *path)
{
    struct stat existing;
    return outfile_is_stdout(path) || descriptor_named(path) >= 0 ||
           (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode));
}

bool outfile_open(struct outfile *file, const char *path, struct error *err)
{
    if (outfile_is_stdout(path)) {
        *file = (struct outfile){.stream = stdout, .name = "standard output"};
        return true;
    }
    *file = (struct outfile){.name = path};
    struct stat existing;
    if (descriptor_named(path) >= 0)
        file->stream = fdopen(dup(descriptor_named(path)), "wb");
    else if (stat(path, &existing) != 0)
        file->stream = open_temporary(file, path, default_mode());
    else if (S_ISREG(existing.st_mode))
        file->stream = open_temporary(file, path, existing.st_mode & 0777);
    else
        file->stream = fopen(path, "wb");
    return file->stream || fail_to_write(file, err);
}

static bool put_in_place(const struct outfile *file, bool replace)
{
    if (!replace) {
        /* Unlike rename(), link() refuses to replace. Some file systems lack it. */
        if (link(file->temporary, file->destination) == 0)
            return true;
        if (errno == EEXIST)
            return false;
    }
    return rename(file->temporary, file->destination) == 0;
}

bool outfile_commit(struct outfile *file, bool replace, struct error *err)
{
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
    if (ok && file->temporary)
        ok = fsync(fileno(file->stream)) == 0 && put_in_place(file, replace);
    return ok || fail_to_write(file, err);
}

void outfile_release(struct outfile *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary) {
        unlink(file->temporary);
        cleanup_forget_file();
    }
    mem_free(file->temporary);
    mem_free(file->destination);
    *file = (struct outfile){0};
}

bool outfile_write(const char *path, const char *data, size_t length, struct error *err)
{
    struct outfile file;
    bool ok = outfile_open(&file, path, err);
    if (ok) {
        fwrite(data, 1, length, file.stream);
        ok = outfile_commit(&file, true, err);
    }
    outfile_release(&file);
    return ok;
}
