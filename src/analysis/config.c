#include "analysis/config.h"

#include <string.h>

/* Paths are relative to the config file. */
static bool add_analyzers(struct config *config, const struct yaml *list, struct error *err)
{
    if (!yaml_check_texts(list, "analyzers", err))
        return false;
    const char *slash = strrchr(list->file, '/');
    VEC_EACH (entry, list->entries) {
        struct buf path = {0};
        if (slash && *entry->value->text != '/')
            buf_add(&path, list->file, (size_t)(slash + 1 - list->file));
        buf_add_string(&path, entry->value->text);
        bool ok = analyzers_add_path(&config->analyzers, buf_string(&path), err);
        buf_release(&path);
        if (!ok)
            return yaml_blame(entry->value, err);
    }
    return true;
}

/* Both `long_polls.threshold: 5ms` and `long_polls: {threshold: 5ms}` work. */
static bool apply_settings(struct config *config, const char *analyzer, const struct yaml *map,
                           struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < map->entries.count; i++) {
        const struct yaml_entry *entry = &map->entries.items[i];
        const char *value = entry->value->text;
        struct buf name = {0};
        buf_printf(&name, "%s%s%s", analyzer ? analyzer : "", analyzer ? "." : "",
                   entry->key->text);
        if (!analyzer && entry->value->kind == YAML_MAP)
            ok = apply_settings(config, buf_string(&name), entry->value, err);
        else
            ok = analyzers_set(&config->analyzers, buf_string(&name), value ? value : "", err) ||
                 yaml_blame(entry->key, err);
        buf_release(&name);
    }
    return ok;
}

static bool apply_file(struct config *config, const struct yaml *root, struct error *err)
{
    static const struct yaml_key keys[] = {
        {"settings", YAML_MAP},
        {"own", YAML_LIST},
        {"frames", YAML_LIST},
        {"analyzers", YAML_LIST},
        {0},
    };
    return yaml_check(root, keys, err) && add_analyzers(config, yaml_get(root, "analyzers"), err) &&
           apply_settings(config, NULL, yaml_get(root, "settings"), err) &&
           frame_rules_add_frames(&config->rules, yaml_get(root, "frames"), err) &&
           frame_rules_add_own(&config->rules, yaml_get(root, "own"), err);
}

bool config_load(struct config *config, const char *path, struct error *err)
{
    struct yaml_file file = {0};
    bool ok = analyzers_add_builtin(&config->analyzers, "analyzers/", err) &&
              (!path || (yaml_file_load(&file, path, err) && apply_file(config, file.root, err))) &&
              frame_rules_add_builtin(&config->rules, err);
    yaml_file_release(&file);
    return ok;
}

void config_release(struct config *config)
{
    analyzers_release(&config->analyzers);
    frame_rules_release(&config->rules);
}
