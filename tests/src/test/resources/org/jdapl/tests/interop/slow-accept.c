/*
 * Preloaded into C's programs on software iWARP. Their servers send as soon as they have accepted, and siw fails a
 * connect whose accept has a request behind it. The pause lets the client's kernel read the accept first.
 */
#define _GNU_SOURCE
#include <dat2/udat.h>
#include <dlfcn.h>
#include <unistd.h>

DAT_RETURN dat_cr_accept(DAT_CR_HANDLE request, DAT_EP_HANDLE endpoint, DAT_COUNT size, const DAT_PVOID private_data)
{
    __typeof__(dat_cr_accept) *real = dlsym(RTLD_NEXT, "dat_cr_accept");
    DAT_RETURN result = real(request, endpoint, size, private_data);
    usleep(300000);
    return result;
}
