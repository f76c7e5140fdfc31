/* Puts the shim's functions in the place of the libraries' own. */
#include "shim.h"

#include <dlfcn.h>

typedef void *dlsym_function(void *, const char *);

static dlsym_function *real_dlsym(void)
{
    static dlsym_function *found;
    if (!found)
        found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return found;
}

void *real_symbol(const char *name, void **cache)
{
    if (!*cache) {
        void *library = dlopen(strncmp(name, "rdma_", 5) == 0 ? "librdmacm.so.1" : "libibverbs.so.1", RTLD_NOW);
        *cache = real_dlsym()(library, name);
    }
    return *cache;
}

static char hidden_symbol[64];

/* Makes a function absent, as it is in an older release of its library. An empty name hides none. */
EXPORTED void card_hide_symbol(const char *name)
{
    snprintf(hidden_symbol, sizeof hidden_symbol, "%s", name);
}

/* JNR looks a function up in its library's own handle, which preloading does not reach. */
EXPORTED void *dlsym(void *handle, const char *name)
{
    if (strcmp(name, hidden_symbol) == 0)
        return NULL;
#define MATCH(function) \
    if (strcmp(name, #function) == 0) \
        return function;
    WRAPPED(MATCH)
    /* As a tail call, this keeps the meaning of RTLD_NEXT for the caller. */
    return real_dlsym()(handle, name);
}
