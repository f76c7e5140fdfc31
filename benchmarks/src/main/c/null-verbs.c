/*
 * A libibverbs.so.1 with one device, null0, that moves nothing: each signalled request completes as it is posted, and no
 * receive ever does. What a library then spends on a post and its completion is its own cost. Only for that benchmark.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

enum { ENTRIES = 4096, PLENTY = 1 << 16 };

/* Like that vendor's drivers, this one makes no system call in a post or a poll. */
enum { MELLANOX = 0x2c9 };

struct queue {
    struct ibv_cq cq;
    unsigned head, tail;
    struct ibv_wc entries[ENTRIES];
};

static struct ibv_device device = {.name = "null0", .node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB};
static struct ibv_device *devices[] = {&device, NULL};
static _Atomic unsigned last_number = 1;

static void *copy_of(const void *value, size_t size)
{
    return memcpy(malloc(size), value, size);
}

#define NEW(type, ...) copy_of(&(struct type){__VA_ARGS__}, sizeof(struct type))

static int discard(void *object)
{
    free(object);
    return 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    struct queue *queue = (struct queue *)qp->send_cq;

    for (; request; request = request->next) {
        if (request->send_flags & IBV_SEND_SIGNALED) {
            queue->entries[queue->tail++ % ENTRIES] = (struct ibv_wc){
                .wr_id = request->wr_id,
                .opcode = request->opcode == IBV_WR_SEND ? IBV_WC_SEND : IBV_WC_RDMA_WRITE,
                .qp_num = qp->qp_num,
            };
        }
    }
    return 0;
}

static int poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *found)
{
    struct queue *queue = (struct queue *)cq;
    int count = 0;

    while (count < limit && queue->head != queue->tail)
        found[count++] = queue->entries[queue->head++ % ENTRIES];
    return count;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **refused) { return 0; }
static int req_notify_cq(struct ibv_cq *cq, int solicited_only) { return 0; }

struct ibv_device **ibv_get_device_list(int *count)
{
    if (count)
        *count = 1;
    return devices;
}

struct ibv_context *ibv_open_device(struct ibv_device *wanted)
{
    return NEW(ibv_context, .device = wanted, .async_fd = eventfd(0, 0), .num_comp_vectors = 1,
               .ops = {.post_send = post_send, .post_recv = post_recv, .poll_cq = poll_cq, .req_notify_cq = req_notify_cq});
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *limits)
{
    *limits = (struct ibv_device_attr){
        .vendor_id = MELLANOX, .phys_port_cnt = 1, .max_mr_size = 1L << 40, .max_qp = PLENTY, .max_qp_wr = ENTRIES / 2,
        .max_sge = 16, .max_sge_rd = 16, .max_cq = PLENTY, .max_cqe = PLENTY, .max_mr = PLENTY, .max_pd = PLENTY,
        .max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16,
    };
    return 0;
}

/* Callers may pass the struct of an older release, which ends after link_layer. */
int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attributes)
{
    struct ibv_port_attr all = {
        .state = IBV_PORT_ACTIVE, .max_mtu = IBV_MTU_4096, .active_mtu = IBV_MTU_4096, .gid_tbl_len = 1,
        .pkey_tbl_len = 1, .max_msg_sz = 1 << 30, .lid = 1, .link_layer = IBV_LINK_LAYER_INFINIBAND,
    };

    memcpy(attributes, &all, offsetof(struct ibv_port_attr, link_layer) + 1);
    return 0;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
    /* C DAPL crashes on a GID whose text is shorter than 8 characters. */
    *gid = (union ibv_gid){.raw = {0xfe, 0x80, [8] = 2, [15] = 1}};
    return 0;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *key)
{
    *key = 0xffff;
    return 0;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
    return NEW(ibv_mr, .context = pd->context, .pd = pd, .addr = address, .length = length, .lkey = 1, .rkey = 1);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *own, struct ibv_comp_channel *channel, int vector)
{
    struct queue *queue = calloc(1, sizeof *queue);

    queue->cq = (struct ibv_cq){.context = context, .channel = channel, .cq_context = own, .cqe = entries};
    return &queue->cq;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *wanted)
{
    return NEW(ibv_qp, .context = pd->context, .qp_context = wanted->qp_context, .pd = pd, .send_cq = wanted->send_cq,
               .recv_cq = wanted->recv_cq, .qp_num = ++last_number, .qp_type = wanted->qp_type);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask)
{
    if (mask & IBV_QP_STATE)
        qp->state = attributes->qp_state;
    return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask, struct ibv_qp_init_attr *initial)
{
    attributes->qp_state = qp->state;
    return 0;
}

static int no_event(void)
{
    errno = EAGAIN;
    return -1;
}

static void *unsupported(void)
{
    errno = EOPNOTSUPP;
    return NULL;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) { return NEW(ibv_pd, .context = context); }
struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) { return NEW(ibv_comp_channel, context, eventfd(0, 0)); }
const char *ibv_get_device_name(struct ibv_device *named) { return named->name; }
__be64 ibv_get_device_guid(struct ibv_device *named) { return 1; }
const char *ibv_event_type_str(enum ibv_event_type type) { return "none"; }
int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) { return no_event(); }
int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **own) { return no_event(); }
void ibv_ack_async_event(struct ibv_async_event *event) {}
void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) {}
struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *path) { return unsupported(); }
struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *wanted) { return unsupported(); }
int ibv_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *wanted, int mask) { return EOPNOTSUPP; }
void ibv_free_device_list(struct ibv_device **list) {}

int ibv_fork_init(void) { return 0; }
int ibv_close_device(struct ibv_context *context) { return close(context->async_fd) + discard(context); }
int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { return close(channel->fd) + discard(channel); }
int ibv_dealloc_pd(struct ibv_pd *pd) { return discard(pd); }
int ibv_dereg_mr(struct ibv_mr *mr) { return discard(mr); }
int ibv_destroy_cq(struct ibv_cq *cq) { return discard(cq); }
int ibv_destroy_qp(struct ibv_qp *qp) { return discard(qp); }
int ibv_destroy_ah(struct ibv_ah *ah) { return discard(ah); }
int ibv_destroy_srq(struct ibv_srq *srq) { return discard(srq); }
