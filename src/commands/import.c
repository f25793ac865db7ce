#include "commands/inputs.h"
#include "commands/overwrite.h"
#include "commands/progress.h"
#include "output/outfile.h"
#include "saved/saved.h"

static bool check_destination(const char *path, const struct arguments *arguments,
                              struct error *err)
{
    if (outfile_is_stdout(path))
        return FAIL(err, STATUS_USAGE, "name the database to write with -o FILE");
    if (outfile_is_stream(path))
        return FAIL(err, STATUS_IO, "cannot write %s: it is not a regular file", path);
    return check_new_or_forced(path, arguments, err);
}

static bool save(struct model *model, const struct outfile *file, struct error *err)
{
    progress_begin(NULL, "Saving");
    bool ok = saved_write(model, file->temporary, err);
    progress_end();
    return ok || FAIL_IN(err, "cannot write %s", file->name);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *path = option_value(&invocation->arguments, OPTION_OUTPUT);
    bool force = option_given(&invocation->arguments, OPTION_FORCE);
    struct dataset dataset = {0};
    struct outfile file = {0};
    bool ok = check_destination(path, &invocation->arguments, err) &&
              dataset_open(&dataset, invocation, dataset_operands(invocation, 0), err) &&
              outfile_open(&file, path, err) && save(&dataset.view.model, &file, err) &&
              outfile_commit(&file, force, err);
    outfile_release(&file);
    dataset_release(&dataset);
    return ok;
}

const struct command import_command = {
    .name = "import",
    .summary = "save the tables as an ordinary SQLite database",
    .usage = "INPUT... -o FILE",
    .examples = "t9 import traces/ -o run.db\n"
                "t9 import trace.bin -o run.db --force\n"
                "sqlite3 run.db 'SELECT count(*) FROM polls'\n",
    .options = OPTION(OUTPUT) | OPTION(FORCE) | INPUT_OPTIONS,
    .needs_no_analyzers = true,
    .run = run,
};
