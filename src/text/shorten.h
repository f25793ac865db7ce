/* Short forms of symbols and source paths, for people to read. */
#pragma once

#include "containers/buf.h"

/* `<a::b::Type<T> as c::Trait>::method::{{closure}}` becomes `a::b::Type::method`. */
void shorten_symbol(struct buf *out, const char *symbol);

/*
 * A file of a crate in a registry becomes `hyper-util-0.1.20/…/http.rs`, and a long
 * absolute path keeps its last parts. A relative one stays whole, so that it opens
 * from the project's root. A `:line:column` suffix is kept.
 */
void shorten_path(struct buf *out, const char *path);

/* A path without what differs between builds: a registry's place, and a crate's version. */
void stable_path(struct buf *out, const char *path);
