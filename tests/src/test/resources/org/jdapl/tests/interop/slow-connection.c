/* Preloaded into C's programs on software iWARP, where each side of a new connection can send too early for the other. */
#define _GNU_SOURCE
#include <dat2/udat.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#define PAUSE_MICROS 300000

static atomic_bool is_server;

/* siw fails a connect whose accept has a request behind it. The pause lets the client's kernel read the accept first. */
DAT_RETURN dat_cr_accept(DAT_CR_HANDLE request, DAT_EP_HANDLE endpoint, DAT_COUNT size, const DAT_PVOID private_data)
{
    __typeof__(dat_cr_accept) *real = dlsym(RTLD_NEXT, "dat_cr_accept");
    is_server = 1;
    DAT_RETURN result = real(request, endpoint, size, private_data);
    usleep(PAUSE_MICROS);
    return result;
}

/* siw leaves unread what arrives before its accept has returned. The pause lets the server's kernel finish first. */
DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold, DAT_EVENT *event, DAT_COUNT *more)
{
    __typeof__(dat_evd_wait) *real = dlsym(RTLD_NEXT, "dat_evd_wait");
    DAT_RETURN result = real(evd, timeout, threshold, event, more);
    if (result == DAT_SUCCESS && event->event_number == DAT_CONNECTION_EVENT_ESTABLISHED && !is_server)
        usleep(PAUSE_MICROS);
    return result;
}
