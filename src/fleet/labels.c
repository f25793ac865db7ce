/* Says which service, host, boot and version a process is. */
#include "fleet/part.h"
#include "fleet/run.h"
#include "text/secrets.h"
#include "text/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 6, BOOT_LETTERS = 4 };

/* The metadata or folder keys that give each label, best first. The first is the label's name. */
static const char *const label_keys[LABEL_COUNT][MOST_KEYS] = {
    [LABEL_SERVICE] = {"service", "service_name", "service.name"},
    [LABEL_HOST] = {"host", "instance_path", "hostname", "host.name"},
    [LABEL_BOOT_ID] = {"boot_id"},
    [LABEL_VERSION] = {"version", "app.version", "service.version", "app_version",
                       "service_version"},
};

/* The labels' keys in dial9's layout. These apply only to folders. */
static const char *const layout_keys[LABEL_COUNT] = {
    [LABEL_HOST] = "instance", [LABEL_BOOT_ID] = "boot"};

static const char *metadata_value(const struct model *model, const char *key)
{
    VEC_EACH (entry, model->metadata) {
        if (text_equal(model_text(model, entry->key), key))
            return model_text(model, entry->value);
    }
    return NULL;
}

/* A label keeps the first non-empty value that it is offered. */
static void offer(struct fleet_run *run, enum run_label which, const char *value)
{
    if (value && *value && !run->labels[which].data)
        secrets_mask(&run->labels[which], value);
}

/* Hive's layout writes such characters as / and = as %2F and %3D. Free the result. */
static char *unescaped(const char *text, size_t length)
{
    struct buf bytes = {0}, valid = {0};
    for (const char *end = text + length; text < end; text++) {
        bool is_escape = *text == '%' && end - text > 2 && isxdigit((unsigned char)text[1]) &&
                         isxdigit((unsigned char)text[2]);
        buf_add_char(&bytes,
                     (char)(is_escape ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text));
        text += is_escape ? 2 : 0;
    }
    text_add_valid(&valid, buf_string(&bytes), bytes.length);
    buf_release(&bytes);
    return buf_detach(&valid);
}

static void offer_escaped(struct fleet_run *run, enum run_label which, const char *text,
                          size_t length)
{
    char *value = unescaped(text, length);
    offer(run, which, value);
    mem_free(value);
}

struct folder {
    char *key, *value;
};

typedef VEC(struct folder) folders;

/* Lists the run's key=value folders, except the version=1 that numbers dial9's layout itself. */
static folders list_folders(const struct fleet_run *run)
{
    folders found = {0};
    const char *name = run->segments.items[0].trace->file->saved_path;
    for (const char *end; (end = strchr(name, '/')); name = end + 1) {
        const char *equals = memchr(name, '=', (size_t)(end - name));
        bool starts_layout = text_starts_with(name, "version=1/date=") && strstr(name, "/time=");
        if (equals && equals > name && equals + 1 < end && !starts_layout)
            VEC_PUSH(found, unescaped(name, (size_t)(equals - name)),
                     unescaped(equals + 1, (size_t)(end - equals - 1)));
    }
    return found;
}

/* The innermost folder wins. */
static const char *folder_value(const folders *all, const char *key)
{
    const char *value = NULL;
    VEC_EACH (folder, *all) {
        if (text_equal(folder->key, key))
            value = folder->value;
    }
    return value;
}

static void folders_release(folders *all)
{
    VEC_EACH (folder, *all) {
        mem_free(folder->key);
        mem_free(folder->value);
    }
    VEC_RELEASE(*all);
}

static void offer_folders(struct fleet_run *run)
{
    folders all = list_folders(run);
    for (enum run_label which = 0; which < LABEL_COUNT; which++) {
        const char *value = NULL;
        for (const char *const *key = label_keys[which]; *key && !value; key++)
            value = folder_value(&all, *key);
        if (!value && layout_keys[which])
            value = folder_value(&all, layout_keys[which]);
        offer(run, which, value);
        run->has_key |= value && (which == LABEL_SERVICE || which == LABEL_HOST);
    }
    folders_release(&all);
}

/* dial9's boot ids are four letters, followed in later versions by a dash and the pid. */
static bool is_boot_id(const struct fleet_run *run, const char *folder)
{
    if (text_equal(folder, run->labels[LABEL_BOOT_ID].data))
        return true;
    if (strspn(folder, "abcdefghijklmnopqrstuvwxyz") != BOOT_LETTERS)
        return false;
    const char *rest = folder + BOOT_LETTERS;
    return !*rest || (*rest == '-' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* The origin is SERVICE/INSTANCE. In the layout without Hive's names, the boot id may follow. */
static void offer_key(struct fleet_run *run, const char *origin, const char *boot_id)
{
    const char *instance = strchr(origin, '/') + 1, *last = strrchr(instance, '/');
    bool ends_in_boot_id = last && text_equal(last + 1, boot_id) && is_boot_id(run, boot_id);
    offer_escaped(run, LABEL_SERVICE, origin, (size_t)(instance - 1 - origin));
    offer_escaped(run, LABEL_HOST, instance,
                  ends_in_boot_id ? (size_t)(last - instance) : strlen(instance));
    offer_escaped(run, LABEL_BOOT_ID, boot_id, strlen(boot_id));
}

void run_find_labels(struct fleet_run *run, const struct strings *names)
{
    for (enum run_label which = 0; which < LABEL_COUNT; which++) {
        for (const char *const *key = label_keys[which]; *key; key++)
            offer(run, which, metadata_value(run->model, *key));
    }
    const struct segment_name *name = &run->segments.items[0].trace->file->name;
    run->has_key = name->origin[ORIGIN_OF_PATH] != 0;
    if (run->has_key)
        offer_key(run, strings_get(names, name->origin[ORIGIN_OF_PATH]),
                  strings_get(names, name->boot_id));
    offer_folders(run);
    offer(run, LABEL_SERVICE, model_text(run->model, run->process->name));
    offer(run, LABEL_HOST, metadata_value(run->model, "cpu.profile.machine_hostname"));
}

static bool save_label(const struct fleet_run *run, const char *key, const char *value,
                       struct error *err)
{
    if (!key || !value)
        return true;
    struct buf masked_key = {0}, masked_value = {0};
    secrets_mask(&masked_key, key);
    secrets_mask_field(&masked_value, key, value, NULL);
    bool ok = PART_INSERT(run->part, "run_labels", err, cell_integer(run->id),
                          cell_text(buf_string(&masked_key)), cell_text(buf_string(&masked_value)));
    buf_release(&masked_key);
    buf_release(&masked_value);
    return ok;
}

bool run_save_labels(const struct fleet_run *run, struct error *err)
{
    const struct model *model = run->model;
    bool ok = true;
    for (enum run_label which = 0; ok && which < LABEL_COUNT; which++)
        ok = save_label(run, label_keys[which][0], run->labels[which].data, err);
    VEC_EACH (entry, model->metadata)
        ok = ok &&
             save_label(run, model_text(model, entry->key), model_text(model, entry->value), err);
    folders all = list_folders(run);
    VEC_EACH (folder, all)
        ok = ok && save_label(run, folder->key, folder_value(&all, folder->key), err);
    folders_release(&all);
    return ok;
}
