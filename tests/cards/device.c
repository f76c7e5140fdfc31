/* A device's context, its limits and its death, and the objects that have no queue. */
#include "shim.h"

struct ibv_context_ops rxe;
struct device *devices;
struct observations observed;

struct device *device_of(struct ibv_context *context)
{
    LOCK_SCOPE;
    return find_object(context, 0);
}

/* Linux mlx5_internal_err_ret_value fails a command that creates, and lets one that destroys succeed. */
int creation_error(struct ibv_context *context)
{
    return device_of(context)->health == ALIVE ? 0 : EIO;
}

/* After a removal the kernel has freed every object, and each call gives EIO (rdma-core verbs_is_destroy_err). */
int destroy_result(struct ibv_context *context, int result)
{
    return device_of(context)->health == REMOVED ? EIO : result;
}

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
    int error = device_of(pd->context)->card->windows ? creation_error(pd->context) : EOPNOTSUPP;
    return error ? refuse(error) : rxe.alloc_mw(pd, type);
}

static int query_device_ex(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
                           struct ibv_device_attr_ex *attr, size_t size)
{
    struct ibv_device_attr_ex whole = {.odp_caps = {
        .general_caps = IBV_ODP_SUPPORT,
        .per_transport_caps = {
            .rc_odp_caps = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_RECV | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ,
            .ud_odp_caps = IBV_ODP_SUPPORT_SEND}}};
    int result = input && input->comp_mask ? EINVAL : ibv_query_device(context, &whole.orig_attr);
    memcpy(attr, &whole, MIN(size, sizeof whole));
    return result;
}

EXPORTED struct ibv_context *ibv_open_device(struct ibv_device *ib_device)
{
    const struct card *card = selected_card();
    struct ibv_context *context = REAL(ibv_open_device)(ib_device);
    if (!context)
        return NULL;

    LOCK_SCOPE;
    struct device *device = add_object(sizeof *device, context, 0);
    device->context = context;
    device->card = card;
    device->next = devices;
    devices = device;
    open_events(device);

    /* rdma-core try_driver derives the transport from the kernel's node type. */
    ib_device->transport_type = card->link == LINK_IWARP ? IBV_TRANSPORT_IWARP
                                : card->link == LINK_EFA ? IBV_TRANSPORT_UNSPECIFIED
                                                         : IBV_TRANSPORT_IB;
    if (!rxe.post_send)
        rxe = context->ops;
    context->ops.post_send = post_send;
    context->ops.post_recv = post_recv;
    context->ops.post_srq_recv = post_srq_recv;
    context->ops.poll_cq = poll_cq;
    context->ops.req_notify_cq = req_notify_cq;
    context->ops.alloc_mw = alloc_mw;
    verbs_get_ctx(context)->query_port = query_port;
    if (has(device, ON_DEMAND_PAGING))
        verbs_get_ctx(context)->query_device_ex = query_device_ex;
    return context;
}

EXPORTED int ibv_close_device(struct ibv_context *context)
{
    LOCK_SCOPE;
    struct device *device = device_of(context), **link = &devices;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    close_events(device);
    free_object(device);
    return REAL(ibv_close_device)(context);
}

EXPORTED int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
    const struct card *card = device_of(context)->card;
    int result = REAL(ibv_query_device)(context, attr);
    attr->vendor_id = card->vendor;
    snprintf(attr->fw_ver, sizeof attr->fw_ver, "imitated %s", card->name);
    attr->max_qp_wr = card->max_qp_wr;
    attr->max_sge = card->max_sge;
    attr->max_sge_rd = card->max_sge_rd;
    attr->max_qp_rd_atom = card->reads_in;
    attr->max_qp_init_rd_atom = card->reads_out;
    attr->atomic_cap = card->atomics;
    attr->device_cap_flags &= ~(IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B);
    attr->device_cap_flags |= card->window_flags;
    attr->max_mw = card->window_flags ? attr->max_mw : 0;
    attr->max_srq = card->max_srq_wr ? attr->max_srq : 0;
    attr->max_srq_wr = card->max_srq_wr;
    attr->max_srq_sge = card->max_srq_sge;
    attr->local_ca_ack_delay = card->ack_delay;
    return result;
}

EXPORTED struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
    int error = creation_error(context);
    return error ? refuse(error) : REAL(ibv_alloc_pd)(context);
}

EXPORTED int ibv_dealloc_pd(struct ibv_pd *pd)
{
    struct ibv_context *context = pd->context;
    return destroy_result(context, REAL(ibv_dealloc_pd)(pd));
}

/* Tells whether a range is anything but a part of one read-only mapping. */
static bool may_be_writable(const void *address, size_t length)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uintptr_t first = (uintptr_t)address, start, end = 0;
    char permissions[5];
    while (maps && end <= first && fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, permissions) == 3)
        ;
    if (maps)
        fclose(maps);
    return end < first + length || permissions[1] == 'w';
}

EXPORTED struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
    int error = creation_error(pd->context);
    if (error)
        return refuse(error);
    if (is_peer_memory(address, length))
        return reg_peer_memory(pd, address, length, access);
    if (has(device_of(pd->context), ON_DEMAND_PAGING))
        access &= ~IBV_ACCESS_ON_DEMAND;
    if (has(device_of(pd->context), PINS_WRITABLE) && !(access & IBV_ACCESS_LOCAL_WRITE) &&
        may_be_writable(address, length)) {
        /* Only the pinning is for writing. The region's key still allows no write. */
        struct ibv_mr *writable = REAL(ibv_reg_mr)(pd, address, length, access | IBV_ACCESS_LOCAL_WRITE);
        if (!writable)
            return NULL;
        REAL(ibv_dereg_mr)(writable);
    }
    return REAL(ibv_reg_mr)(pd, address, length, access);
}

EXPORTED int ibv_dereg_mr(struct ibv_mr *mr)
{
    struct ibv_context *context = mr->context;
    return destroy_result(context, dereg_mr(mr));
}

/*
 * Fails the mortal cards, as a firmware fault or a removal does. A context with no queue pair yet, such as librdmacm's,
 * finds the card recovered. Linux mlx5_ib_handle_internal_error flushes only the kernel's own queues.
 */
EXPORTED void card_die(int removed)
{
    LOCK_SCOPE;
    for (struct device *device = devices; device; device = device->next) {
        if (!has(device, MORTAL) || device->health != ALIVE || !device->queue_pairs)
            continue;
        device->health = removed ? REMOVED : FAILED;
        for (struct queue_pair *pair = device->queue_pairs; pair; pair = pair->next)
            REAL(ibv_modify_qp)(pair->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
        raise_event(device, IBV_EVENT_DEVICE_FATAL);
    }
}

/* Returns a member of struct observations, and clears it. */
EXPORTED long card_observed(const char *name)
{
    LOCK_SCOPE;
#define TAKE(member) \
    if (strcmp(name, #member) == 0) \
        return __atomic_exchange_n(&observed.member, 0, __ATOMIC_RELAXED)
    TAKE(ack_timer);
    TAKE(partition_key);
    TAKE(gid_index);
    TAKE(path_mtu);
    TAKE(inline_sends);
    TAKE(vectors);
    TAKE(scatter);
    return -1;
}
