/*
 * The driver shim: a preloaded library that makes Soft-RoCE report and enforce the limits and quirks of a card.
 * Soft-RoCE still moves every byte. JDAPL_TEST_CARD names the profile, and docs/contributing/testing-verbs.md lists the profiles.
 *
 * Each rule cites the function that it was read from. "rdma-core" is release 65, and "Linux" is drivers/infiniband of
 * Linux 6.12.
 */
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* verbs.h hides these exported functions behind inline ones. */
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

#define EXPORTED __attribute__((visibility("default")))

enum link { LINK_ROCE, LINK_INFINIBAND, LINK_IWARP, LINK_EFA };

enum quirk {
    /* rdma-core mlx5_wq_overflow, and its like in each card's library: only a poll frees the slots of a queue. */
    SLOTS_FREED_BY_POLL = 1 << 0,
    /* rdma-core mlx5_calc_sq_size: the size of a send queue in bytes is limited, and its rings are locked memory. */
    MLX5_RINGS = 1 << 1,
    /*
     * rdma-core mlx5 handle_responder, copy_to_scat: the poll copies a short message, and checks no key. The shim must
     * choose at the post, so it does this only for a receive that is short itself. If such a copy would touch device
     * memory, in a receive of any length, the shim aborts.
     */
    SCATTER_TO_CQE = 1 << 2,
    /* rdma-core mlx5_arm_cq, mlx4_arm_cq: a request has the old arm_sn, and so no effect, until the event is read. */
    ARM_SEQUENCE = 1 << 3,
    /* rdma-core mlx5_parse_cqe, mlx4_parse_cqe: most members of a failed completion are not set. */
    BARE_ERRORS = 1 << 4,
    /* rdma-core mlx5 set_qp_operational_state: no send before RTS, and no receive in RESET. */
    STATE_CHECKS = 1 << 5,
    /* Linux update_gid: each address has a GID for RoCE v1, and then one for v2. */
    BOTH_ROCE_VERSIONS = 1 << 6,
    /* Linux rdma_check_ah_attr, rdma-core mlx5_create_ah: every path needs a global route header. */
    GRH_REQUIRED = 1 << 7,
    /* Linux mlx5 set_qpc_atomic_flags: RTR fails if the access flags have atomics, which the card lacks. */
    ATOMIC_ACCESS_CHECK = 1 << 8,
    /* Linux mlx4_get_umem_mr: a writable mapping is pinned for writing, whatever the access. */
    PINS_WRITABLE = 1 << 9,
    /* rdma-core irdma_uk_rdma_write, irdma_uk_rdma_read, irdma_uk_post_receive: the first segment is always read. */
    READS_FIRST_SEGMENT = 1 << 10,
    /* rdma-core irdma_upost_send, before release 44: only the first segment of inline data is sent. */
    INLINES_ONE_SEGMENT = 1 << 11,
    /* Linux irdma_modify_qp_roce: RESET leaves the card in ERR, so that INIT fails. A read depth of 0 is ignored. */
    IRDMA_STATES = 1 << 12,
    /* rdma-core irdma_uarm_cq, irdma_cq_event: a second request arms the CQ for any completion after the event. */
    DEFERRED_ARM = 1 << 13,
    /*
     * rdma-core irdma_uk_cq_poll_cmpl, bnxt_re_poll_err_scqe, bnxt_re_poll_flush_wcs: an error goes to the oldest
     * request that no completion has covered, and the rest are flushed.
     */
    FLUSHES_FROM_OLDEST = 1 << 14,
    /* rdma-core bnxt_re_poll_err_rcqe: a shared receive that the card flushed has no completion. */
    LOSES_FLUSHED_SRQ_RECEIVES = 1 << 15,
    /* Linux bnxt_re_modify_qp: a path MTU above the interface's is refused. */
    MTU_CHECK = 1 << 16,
    /* rdma-core qelr_post_send, bnxt_re_post_send: a refused post may return a negative error number. */
    NEGATIVE_ERRORS = 1 << 17,
    /* Linux qedr_check_qp_attrs: there are no UD queue pairs. */
    NO_DATAGRAMS = 1 << 18,
    /* Linux rvt_create_qp, rvt_post_one_wr: no inline data is granted, and the flag is ignored. */
    IGNORES_INLINE = 1 << 19,
    /* The card fails when a test calls card_die. */
    MORTAL = 1 << 20,
    /* Linux reg_user_mr_dmabuf, in the driver's operations: the card takes a dma-buf. */
    DMA_BUF = 1 << 21,
    /* Linux internal_fill_odp_caps: the card reports on-demand paging. Soft-RoCE pins such a region all the same. */
    ON_DEMAND_PAGING = 1 << 22,
};

struct card {
    const char *name;
    enum link link;
    uint32_t vendor;
    int max_qp_wr;
    int max_sge;
    int max_sge_rd;
    int max_inline;
    int reads_in;
    int reads_out;
    enum ibv_atomic_cap atomics;
    /* What the device reports of memory windows, and whether its library has the verbs for them. */
    unsigned window_flags;
    bool windows;
    int max_srq_wr;
    int max_srq_sge;
    uint32_t max_msg_sz;
    uint8_t ack_delay;
    unsigned quirks;
};

/* The shim finds what it knows of an object by the object's address, or by its context and a number. */
struct key {
    const void *pointer;
    uint64_t number;
};

enum health { ALIVE, FAILED, REMOVED };

struct device {
    struct key key;
    struct ibv_context *context;
    const struct card *card;
    enum health health;
    struct device *next;
    struct queue_pair *queue_pairs;
    /* The context's async_fd is an epoll descriptor over these two. The pipe carries the shim's own events. */
    int real_async_fd;
    int event_pipe[2];
};

#define MAX_SEGMENTS 32
#define CQE_DATA_BYTES 32

/* A work request that no completion has covered yet. Soft-RoCE knows it by the number in its key. */
struct request {
    struct key key;
    struct work_queue *queue;
    struct request *next;
    uint64_t wr_id;
    int segment_count;
    struct ibv_sge segments[MAX_SEGMENTS];
    /* Where a short message lands until the poll copies it, or NULL. */
    char *cqe_data;
    /* A send as Soft-RoCE gets it, with copies of the objects that a bind names. */
    struct ibv_send_wr wr;
    struct ibv_mw window;
    struct ibv_mr region;
};

struct work_queue {
    struct device *device;
    bool sends;
    bool shared;
    unsigned depth;
    unsigned length;
    int max_sge;
    struct request *oldest;
    struct request *newest;
    /* Registered memory that stands for the card's ring, and the unused slots for CQE data at its start. */
    struct ibv_mr *ring;
    char **free_slots;
    unsigned free_count;
};

struct queue_pair {
    struct key key;
    struct ibv_qp *qp;
    struct queue_pair *next;
    struct work_queue sends;
    struct work_queue receives;
    /* The oldest send that waits behind a barrier, and that barrier's id. See submit_sends. */
    struct request *waiting;
    uint64_t barrier;
    unsigned max_inline;
    unsigned access;
    bool was_ready_to_send;
    bool was_in_error;
    bool scatters;
    bool signals_all;
};

struct shared_queue {
    struct key key;
    struct work_queue receives;
};

/* What the program last asked of the card, which a test reads with card_observed. */
struct observations {
    long ack_timer;
    long partition_key;
    long gid_index;
    long path_mtu;
    long inline_sends;
    long vectors;
    /* Of the last RC queue pair: 1 with scatter-to-CQE, and 2 without. */
    long scatter;
};

#define WRAPPED(X) \
    X(ibv_open_device) X(ibv_close_device) X(ibv_query_device) X(ibv_query_port) X(ibv_query_gid) \
    X(_ibv_query_gid_table) X(ibv_query_pkey) X(ibv_get_async_event) X(ibv_alloc_pd) X(ibv_dealloc_pd) X(ibv_reg_mr) \
    X(ibv_dereg_mr) X(ibv_create_cq) X(ibv_destroy_cq) X(ibv_get_cq_event) X(ibv_create_qp) X(ibv_modify_qp) \
    X(ibv_query_qp) X(ibv_destroy_qp) X(ibv_create_srq) X(ibv_destroy_srq) X(ibv_create_ah) X(rdma_init_qp_attr) \
    X(ibv_reg_dmabuf_mr) X(mlx5dv_is_supported) X(mlx5dv_create_qp)

/* symbols.c */
void *real_symbol(const char *name, void **cache);
#define REAL(name) ({ static void *cache; (__typeof__(&name)) real_symbol(#name, &cache); })

/* objects.c. The mutex guards all of the shim's state. */
extern pthread_mutex_t mutex;
void unlock_at_exit(pthread_mutex_t **held);
#define LOCK_SCOPE \
    __attribute__((cleanup(unlock_at_exit))) pthread_mutex_t *held = &mutex; \
    pthread_mutex_lock(held)
void *add_object(size_t size, const void *pointer, uint64_t number);
void *find_object(const void *pointer, uint64_t number);
void free_object(void *object);
void *refuse(int error);

/* profiles.c */
const struct card *selected_card(void);

/* device.c */
extern struct ibv_context_ops rxe;
extern struct device *devices;
extern struct observations observed;
struct device *device_of(struct ibv_context *context);
int creation_error(struct ibv_context *context);
int destroy_result(struct ibv_context *context, int result);

static inline bool has(const struct device *device, enum quirk quirk)
{
    return device->card->quirks & quirk;
}

/* device_memory.c */
bool is_peer_memory(const void *address, size_t length);
struct ibv_mr *reg_peer_memory(struct ibv_pd *pd, void *address, size_t length, int access);
int dereg_mr(struct ibv_mr *mr);
bool in_device_memory(const struct ibv_sge *segments, int count, size_t length);
void forbid_device_memory(const struct ibv_sge *segments, int count, size_t length, const char *copy);

/* events.c */
void open_events(struct device *device);
void close_events(struct device *device);

/* Makes a call of libibverbs that passes the context's async_fd to the kernel. The caller holds the mutex. */
#define WITH_REAL_ASYNC_FD(device, call) ({ \
    int shown = (device)->context->async_fd; \
    (device)->context->async_fd = (device)->real_async_fd; \
    __auto_type returned = (call); \
    (device)->context->async_fd = shown; \
    returned; \
})
void raise_event(struct device *device, enum ibv_event_type type);

/* port.c */
int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr, size_t length);
int translate_path(struct device *device, struct ibv_ah_attr *path);
int translate_partition(struct device *device, uint16_t *index);
void translate_datagram(struct request *receive, struct ibv_wc *wc);

/* work_queue.c */
int open_work_queue(struct work_queue *queue, struct ibv_pd *pd, size_t ring_bytes);
void clear_work_queue(struct work_queue *queue);
void close_work_queue(struct work_queue *queue);
void retire_request(struct request *request);
void copy_segments(struct request *receive, void *bytes, size_t length, bool into_segments);
uint64_t next_number(void);
struct request *add_request(struct work_queue *queue, uint64_t wr_id);
size_t length_of(const struct ibv_sge *segments, int count);
int segments_read(struct device *device, const struct ibv_sge *list, int count);
int refusal(struct device *device, int error);
int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

/* send.c */
bool pass_barrier(struct device *device, const struct ibv_wc *wc);
int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);

/* completion.c */
int poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *wc);
int req_notify_cq(struct ibv_cq *cq, int solicited_only);
