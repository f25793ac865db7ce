/* Makes a span's route from its fields: GET and /quote/17?full give "GET /quote/{n}". */
#include "derive/frames/recognise.h"
#include "model/span_fields.h"
#include "text/secrets.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

/* A place in a path with more different names than this holds values, such as users' names. */
enum { MOST_NAMES = 40 };

struct router {
    struct model *model;
    VEC(str_id) method_keys, path_keys;
    span_field_vec fields;
    struct buf plain, route;
    struct interner prefixes;
    struct map name_counts; /* by prefix: how many names were seen to follow it */
    struct map masked;      /* by route */
    bool counts_names;
};

/* The value of the first of the keys that the span has. */
static const char *field_of(struct router *router, const str_id *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (field, router->fields) {
            if (field->key != keys[i])
                continue;
            buf_truncate(&router->plain, 0);
            span_field_add_plain(&router->plain, model_text(router->model, field->value));
            return buf_string(&router->plain);
        }
    }
    return NULL;
}

/* Returns NULL if the part is a name. That includes v2 or s3, and a gRPC service's name. */
static const char *placeholder_for(const char *segment, size_t length)
{
    size_t digits = 0;
    for (size_t i = 0; i < length; i++)
        digits += isdigit((unsigned char)segment[i]) != 0;
    return digits > 0 && digits == length ? "{n}" : digits > 2 ? "{id}" : NULL;
}

static void add_segment(struct router *router, const char *segment, size_t length)
{
    struct buf *route = &router->route;
    uint32_t prefix = interner_add(&router->prefixes, buf_string(route), route->length);
    uint32_t names = map_get(&router->name_counts, prefix);
    const char *placeholder = placeholder_for(segment, length);
    if (!placeholder && !router->counts_names && names > MOST_NAMES)
        placeholder = "{name}";
    buf_add(route, placeholder ? placeholder : segment, placeholder ? strlen(placeholder) : length);
    size_t known = router->prefixes.entries.count;
    if (router->counts_names && interner_add(&router->prefixes, route->data, route->length) > known)
        map_put(&router->name_counts, prefix, names + 1);
}

/* False if the span has no path. */
static bool build_route(struct router *router, const struct span *span)
{
    span_fields_list(router->model, span, &router->fields);
    const char *method = field_of(router, router->method_keys.items, router->method_keys.count);
    buf_truncate(&router->route, 0);
    if (method)
        buf_printf(&router->route, "%s ", method);
    const char *at = field_of(router, router->path_keys.items, router->path_keys.count);
    if (at && *at != '/' && strstr(at, "://")) /* HTTP/2 gives the whole URL */
        at = strchr(strstr(at, "://") + strlen("://"), '/');
    if (!at || *at != '/')
        return false;
    while (*at == '/') {
        size_t length = strcspn(++at, "/?#");
        buf_add_char(&router->route, '/');
        add_segment(router, at, length);
        at += length;
    }
    return true;
}

/* A kind is shown, saved in budgets and selected by its text, so it is masked here, once. */
static str_id masked_route(struct router *router)
{
    str_id route = model_string(router->model, router->route.data);
    if (!map_get(&router->masked, route)) {
        buf_truncate(&router->plain, 0);
        secrets_mask(&router->plain, router->route.data);
        map_put(&router->masked, route, model_string(router->model, buf_string(&router->plain)));
    }
    return map_get(&router->masked, route);
}

/* Many spans share their fields, so each set is read once. */
static void visit_spans(struct router *router)
{
    struct map routes = {0};
    VEC_SCAN (span, router->model->spans) {
        uint64_t key = map_pair(span->field_set, span->field_set ? 0 : span->fields);
        if (key && !map_get(&routes, key)) {
            bool is_named = build_route(router, span) && !router->counts_names;
            map_put(&routes, key, 1 + (is_named ? masked_route(router) : 0));
        }
        span->route = key ? map_get(&routes, key) - 1 : 0;
    }
    map_release(&routes);
}

static bool may_have_routes(const struct model *model, const struct libraries *libraries)
{
    bool has_key = model->spans.count > 0 && model->spans.items->fields; /* JSON, as restored */
    VEC_EACH (key, libraries->path_fields)
        has_key |= strings_find(&model->strings, *key, strlen(*key)) != 0;
    return has_key;
}

void name_routes(struct model *model, const struct libraries *libraries)
{
    if (!may_have_routes(model, libraries))
        return;
    struct router router = {model, .counts_names = true};
    VEC_EACH (key, libraries->method_fields)
        VEC_ADD(router.method_keys, model_string(model, *key));
    VEC_EACH (key, libraries->path_fields)
        VEC_ADD(router.path_keys, model_string(model, *key));
    visit_spans(&router);
    router.counts_names = false;
    visit_spans(&router);
    VEC_RELEASE(router.method_keys);
    VEC_RELEASE(router.path_keys);
    VEC_RELEASE(router.fields);
    buf_release(&router.plain);
    buf_release(&router.route);
    interner_release(&router.prefixes);
    map_release(&router.name_counts);
    map_release(&router.masked);
}
