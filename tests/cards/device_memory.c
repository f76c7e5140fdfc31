/*
 * Device memory: dma-bufs from udmabuf, and addresses that stand for a GPU's.
 *
 * Soft-RoCE cannot pin a mapping of a dma-buf, so the shim creates each dma-buf itself and registers the memory file
 * behind it. The region has the program's address, at which the CPU finds nothing.
 */
#include "shim.h"

#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linux UVERBS_METHOD_REG_DMABUF_MR */
#define DMA_BUF_ACCESS \
    (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC | \
     IBV_ACCESS_RELAXED_ORDERING)

/* A buffer of the imitated GPU, which lasts as long as the process. */
struct buffer {
    struct buffer *next;
    struct stat dma_buf;
    size_t size;
    char *pages;
    /* Reserved and not accessible, as the addresses from cudaMalloc are. */
    char *peer_address;
};

struct region {
    struct region *next;
    struct ibv_mr *mr;
};

static struct buffer *buffers;
static struct region *regions;

/* Returns the descriptor of a new dma-buf, which the caller owns, or -1. */
EXPORTED int card_create_dma_buf(long size)
{
    LOCK_SCOPE;
    int file = memfd_create("card-gpu", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    int exporter = open("/dev/udmabuf", O_RDWR | O_CLOEXEC);
    struct udmabuf_create request = {.memfd = file, .flags = UDMABUF_FLAGS_CLOEXEC, .size = size};
    int fd = ftruncate(file, size) || fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) ? -1 : ioctl(exporter, UDMABUF_CREATE, &request);
    if (fd >= 0) {
        struct buffer *buffer = calloc(1, sizeof *buffer);
        fstat(fd, &buffer->dma_buf);
        buffer->size = size;
        buffer->pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        buffer->peer_address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        buffer->next = buffers;
        buffers = buffer;
    }
    close(file);
    close(exporter);
    return fd;
}

/* Linux dma_buf_get gives EBADF for a bad descriptor, and EINVAL for another file. */
static struct buffer *buffer_of(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return NULL;
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->next)
        if (buffer->dma_buf.st_dev == file.st_dev && buffer->dma_buf.st_ino == file.st_ino)
            return buffer;
    return refuse(EINVAL);
}

/* Returns the address by which the imitated peer-memory driver knows a dma-buf's memory. */
EXPORTED long card_peer_address(int fd)
{
    LOCK_SCOPE;
    return (long)buffer_of(fd)->peer_address;
}

static struct ibv_mr *reg_pages(struct ibv_pd *pd, char *pages, size_t length, uint64_t iova, int access)
{
    struct ibv_mr *mr = REAL(ibv_reg_mr_iova)(pd, pages, length, iova, access);
    if (mr) {
        struct region *region = malloc(sizeof *region);
        *region = (struct region){regions, mr};
        regions = region;
    }
    return mr;
}

EXPORTED struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access)
{
    LOCK_SCOPE;
    int error = has(device_of(pd->context), DMA_BUF) ? creation_error(pd->context) : EOPNOTSUPP;
    if (error)
        return refuse(error);
    if ((offset ^ iova) % getpagesize() != 0 || (access & ~DMA_BUF_ACCESS))
        return refuse(EINVAL);
    struct buffer *buffer = buffer_of(fd);
    if (!buffer)
        return NULL;
    /* Linux ib_umem_dmabuf_get */
    if (length == 0 || offset > buffer->size || length > buffer->size - offset)
        return refuse(EINVAL);
    return reg_pages(pd, buffer->pages + offset, length, iova, access);
}

static struct buffer *buffer_at(const char *address, size_t length)
{
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->next)
        if (address >= buffer->peer_address && address + length <= buffer->peer_address + buffer->size)
            return buffer;
    return NULL;
}

bool is_peer_memory(const void *address, size_t length)
{
    LOCK_SCOPE;
    return buffer_at(address, length);
}

struct ibv_mr *reg_peer_memory(struct ibv_pd *pd, void *address, size_t length, int access)
{
    LOCK_SCOPE;
    struct buffer *buffer = buffer_at(address, length);
    return reg_pages(pd, buffer->pages + ((char *)address - buffer->peer_address), length, (uintptr_t)address, access);
}

int dereg_mr(struct ibv_mr *mr)
{
    {
        LOCK_SCOPE;
        struct region **link = &regions;
        while (*link && (*link)->mr != mr)
            link = &(*link)->next;
        struct region *region = *link;
        if (region)
            *link = region->next;
        free(region);
    }
    return REAL(ibv_dereg_mr)(mr);
}

/* Tells whether any of the first bytes of some segments is in device memory. The caller holds the mutex. */
bool in_device_memory(const struct ibv_sge *segments, int count, size_t length)
{
    for (int i = 0; i < count && length > 0; length -= MIN(length, segments[i].length), i++)
        for (struct region *region = regions; region; region = region->next)
            if (region->mr->lkey == segments[i].lkey)
                return true;
    return false;
}

/* A card's library would crash here, or overwrite whatever the process has at that address. */
void forbid_device_memory(const struct ibv_sge *segments, int count, size_t length, const char *copy)
{
    if (in_device_memory(segments, count, length)) {
        fprintf(stderr, "card-shim: %s makes the CPU touch device memory\n", copy);
        abort();
    }
}
