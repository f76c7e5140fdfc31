/*
 * Stands in for the header of the Xeon Phi's SCIF library, so that C DAPL's mcm compiles. The process is on node 0,
 * the host, where mcm makes no other SCIF call. Every other call fails.
 */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <sys/types.h>

typedef int scif_epd_t;

struct scif_portID {
    uint16_t node;
    uint16_t port;
};

enum { SCIF_ACCEPT_SYNC = 1, SCIF_SEND_BLOCK = 1, SCIF_RECV_BLOCK = 1, SCIF_PROT_READ = 1, SCIF_PROT_WRITE = 2 };
#define SCIF_OFED_PORT_8 68
#define SCIF_REGISTER_FAILED ((off_t) -1)
#define SCIF_MMAP_FAILED ((void *) -1)

static inline int scif_get_nodeIDs(uint16_t *nodes, int room, uint16_t *self)
{
    if (room > 0)
        nodes[0] = 0;
    *self = 0;
    return 1;
}

static inline int scif_absent(void)
{
    errno = ENODEV;
    return -1;
}

#define scif_accept(...) scif_absent()
#define scif_bind(...) scif_absent()
#define scif_close(...) scif_absent()
#define scif_connect(...) scif_absent()
#define scif_listen(...) scif_absent()
#define scif_mmap(...) (scif_absent(), SCIF_MMAP_FAILED)
#define scif_munmap(...) scif_absent()
#define scif_open(...) scif_absent()
#define scif_recv(...) scif_absent()
#define scif_register(...) scif_absent()
#define scif_send(...) scif_absent()
#define scif_unregister(...) scif_absent()
#define scif_writeto(...) scif_absent()
