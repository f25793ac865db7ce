#include "sql/kept.h"

#include "sql/vtab.h"
#include "text/text.h"

#include <pthread.h>

struct connection {
    sqlite3 *db;
    const struct vocabulary *vocabulary;
    bool is_idle;
    VEC(struct kept_query) queries;
};

static struct {
    pthread_mutex_t lock;
    const struct model *model;
    VEC(struct connection *) connections;
} kept = {PTHREAD_MUTEX_INITIALIZER};

static void close_connection(struct connection *connection)
{
    VEC_EACH (query, connection->queries) {
        sqlite3_finalize(query->statement);
        mem_free(query->sql);
    }
    VEC_RELEASE(connection->queries);
    sqlite3_close(connection->db);
    mem_free(connection);
}

void kept_set_model(const struct model *model)
{
    VEC_EACH (connection, kept.connections)
        close_connection(*connection);
    VEC_RELEASE(kept.connections);
    kept.model = model;
}

sqlite3 *kept_take(const struct model *model, const struct vocabulary *vocabulary)
{
    sqlite3 *db = NULL;
    pthread_mutex_lock(&kept.lock);
    VEC_EACH (each, kept.connections) {
        struct connection *connection = *each;
        if (!db && model == kept.model && connection->is_idle &&
            connection->vocabulary == vocabulary) {
            connection->is_idle = false;
            db = connection->db;
        }
    }
    pthread_mutex_unlock(&kept.lock);
    return db;
}

void kept_offer(sqlite3 *db, const struct model *model, const struct vocabulary *vocabulary)
{
    if (model != kept.model)
        return;
    struct connection *connection = mem_zeroed(1, sizeof *connection);
    *connection = (struct connection){db, vocabulary};
    pthread_mutex_lock(&kept.lock);
    VEC_ADD(kept.connections, connection);
    pthread_mutex_unlock(&kept.lock);
}

static struct connection *find(sqlite3 *db)
{
    struct connection *found = NULL;
    pthread_mutex_lock(&kept.lock);
    VEC_EACH (connection, kept.connections)
        found = (*connection)->db == db ? *connection : found;
    pthread_mutex_unlock(&kept.lock);
    return found;
}

bool kept_put_back(sqlite3 *db)
{
    struct connection *connection = find(db);
    if (!connection)
        return false;
    vtab_forget_rows(db);
    pthread_mutex_lock(&kept.lock);
    connection->is_idle = true;
    pthread_mutex_unlock(&kept.lock);
    return true;
}

struct kept_query *kept_query(sqlite3 *db, const char *sql)
{
    struct connection *connection = find(db);
    if (!connection)
        return NULL;
    VEC_EACH (query, connection->queries) {
        if (text_equal(query->sql, sql))
            return query;
    }
    VEC_PUSH(connection->queries, mem_copy_string(sql));
    return VEC_LAST(connection->queries);
}
