/* The creation, the states and the destruction of queue pairs and shared receive queues. */
#include "shim.h"

/* Soft-RoCE's limit on RDMA reads. */
#define MAX_REAL_READS 128

/* rdma-core mlx5_calc_sq_size, with the usual max_send_wqebb of 32768. */
#define MLX5_MAX_SQ_BYTES (2 << 20)
#define MLX5_INLINE_HEADER 4

static size_t power_of_two(size_t at_least)
{
    size_t power = 1;
    while (power < at_least)
        power *= 2;
    return power;
}

/* rdma-core mlx5 sq_overhead */
static unsigned mlx5_overhead(const struct ibv_qp_init_attr *attr)
{
    return attr->qp_type == IBV_QPT_UD ? 64 : 192;
}

/* rdma-core mlx5_calc_send_wqe */
static unsigned mlx5_send_bytes(const struct ibv_qp_init_attr *attr)
{
    unsigned inlined = attr->cap.max_inline_data ? roundup(attr->cap.max_inline_data + MLX5_INLINE_HEADER, 16) : 0;
    return roundup(mlx5_overhead(attr) + MAX(16 * attr->cap.max_send_sge, inlined), 64);
}

/* rdma-core mlx5_calc_sq_size */
static size_t mlx5_sq_bytes(const struct ibv_qp_init_attr *attr)
{
    return power_of_two((size_t)attr->cap.max_send_wr * mlx5_send_bytes(attr));
}

/* rdma-core mlx5_calc_rq_size */
static size_t mlx5_rq_bytes(const struct ibv_qp_init_attr *attr)
{
    return attr->srq ? 0 : power_of_two(attr->cap.max_recv_wr) * power_of_two(16 * MAX(attr->cap.max_recv_sge, 1));
}

/* rdma-core mlx5_alloc_srq_buf */
static size_t mlx5_srq_bytes(const struct card *card, const struct ibv_srq_attr *attr)
{
    size_t entries = 2 * attr->max_wr + 1 > (unsigned)card->max_srq_wr ? attr->max_wr + 1 : 2 * attr->max_wr + 1;
    return power_of_two(entries) * power_of_two(MAX(32, 16 + 16 * attr->max_sge));
}

static int check_creation(struct device *device, const struct ibv_qp_init_attr *attr)
{
    const struct card *card = device->card;
    /* Linux efa_qp_validate_attr */
    if (attr->qp_type == IBV_QPT_UD ? has(device, NO_DATAGRAMS) : card->link == LINK_EFA)
        return EOPNOTSUPP;
    if (MAX(attr->cap.max_send_wr, attr->cap.max_recv_wr) > (unsigned)card->max_qp_wr ||
        MAX(attr->cap.max_send_sge, attr->cap.max_recv_sge) > (unsigned)card->max_sge ||
        (attr->cap.max_inline_data > (unsigned)card->max_inline && !has(device, IGNORES_INLINE)) ||
        (has(device, MLX5_RINGS) && mlx5_sq_bytes(attr) > MLX5_MAX_SQ_BYTES))
        return EINVAL;
    return creation_error(device->context);
}

static unsigned granted_inline(struct device *device, const struct ibv_qp_init_attr *attr)
{
    unsigned granted = has(device, MLX5_RINGS) ? mlx5_send_bytes(attr) - mlx5_overhead(attr) - MLX5_INLINE_HEADER
                                               : attr->cap.max_inline_data;
    return MIN(granted, (unsigned)device->card->max_inline);
}

static void free_queue_pair(struct queue_pair *pair)
{
    struct queue_pair **link = &pair->sends.device->queue_pairs;
    while (*link != pair)
        link = &(*link)->next;
    *link = pair->next;
    close_work_queue(&pair->sends);
    close_work_queue(&pair->receives);
    free_object(pair);
}

/* rdma-core mlx5 use_scatter_to_cqe. Linux mlx5 create_user_qp scatters only on a connected queue pair. */
static bool may_scatter(struct device *device, const struct ibv_qp_init_attr *attr)
{
    return has(device, SCATTER_TO_CQE) && attr->qp_type == IBV_QPT_RC && strcmp(getenv("MLX5_SCATTER_TO_CQE") ?: "", "0") != 0;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr, bool scatter)
{
    LOCK_SCOPE;
    struct device *device = device_of(pd->context);
    int error = check_creation(device, attr);
    if (error)
        return refuse(error);

    struct ibv_qp_init_attr real = *attr;
    unsigned max_inline = real.cap.max_inline_data = granted_inline(device, attr);
    /* One more for a barrier. */
    real.cap.max_send_wr++;
    struct ibv_qp *qp = WITH_REAL_ASYNC_FD(device, REAL(ibv_create_qp)(pd, &real));
    if (!qp)
        return NULL;

    struct queue_pair *pair = add_object(sizeof *pair, pd->context, qp->qp_num);
    pair->qp = qp;
    pair->next = device->queue_pairs;
    device->queue_pairs = pair;
    pair->max_inline = max_inline;
    pair->scatters = scatter && may_scatter(device, attr);
    pair->signals_all = attr->sq_sig_all;
    if (attr->qp_type == IBV_QPT_RC)
        observed.scatter = pair->scatters ? 1 : 2;
    pair->sends = (struct work_queue){device, .sends = true, .depth = attr->cap.max_send_wr, .max_sge = attr->cap.max_send_sge};
    pair->receives = (struct work_queue){device, .depth = attr->srq ? 0 : attr->cap.max_recv_wr, .max_sge = attr->cap.max_recv_sge};
    error = open_work_queue(&pair->receives, pd, mlx5_sq_bytes(attr) + mlx5_rq_bytes(attr));
    if (error) {
        free_queue_pair(pair);
        REAL(ibv_destroy_qp)(qp);
        return refuse(error);
    }
    attr->cap.max_inline_data = max_inline;
    return qp;
}

EXPORTED struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
    return create_qp(pd, attr, true);
}

/* A test selects a card just before it opens one. */
EXPORTED bool mlx5dv_is_supported(__attribute__((unused)) struct ibv_device *device)
{
    return selected_card()->quirks & MLX5_RINGS;
}

/* rdma-core mlx5 create_qp. Of its extensions, the shim has only this flag. */
EXPORTED struct ibv_qp *mlx5dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
                                         struct mlx5dv_qp_init_attr *mlx5_attr)
{
    if (!has(device_of(context), MLX5_RINGS))
        return refuse(EOPNOTSUPP);
    uint32_t flags = mlx5_attr->comp_mask & MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS ? mlx5_attr->create_flags : 0;
    if (attr->comp_mask != IBV_QP_INIT_ATTR_PD || attr->pd->context != context ||
        (mlx5_attr->comp_mask & ~MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS) || (flags & ~MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE))
        return refuse(EINVAL);
    return create_qp(attr->pd, (struct ibv_qp_init_attr *)attr, flags == 0);
}

static uint8_t translate_reads(struct device *device, uint8_t reads, int limit)
{
    return MIN(reads == 0 && has(device, IRDMA_STATES) ? limit : reads, MAX_REAL_READS);
}

static int check_transition(struct device *device, struct queue_pair *pair, const struct ibv_qp_attr *attr, int mask)
{
    struct ibv_port_attr port;
    if (((mask & IBV_QP_MAX_DEST_RD_ATOMIC) && attr->max_dest_rd_atomic > device->card->reads_in) ||
        ((mask & IBV_QP_MAX_QP_RD_ATOMIC) && attr->max_rd_atomic > device->card->reads_out))
        return EINVAL;
    if (has(device, IRDMA_STATES) && (mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_INIT && pair->was_in_error)
        return EINVAL;
    if (has(device, ATOMIC_ACCESS_CHECK) && (mask & IBV_QP_MAX_DEST_RD_ATOMIC) && attr->max_dest_rd_atomic > 0 &&
        ((mask & IBV_QP_ACCESS_FLAGS ? attr->qp_access_flags : pair->access) & IBV_ACCESS_REMOTE_ATOMIC))
        return EOPNOTSUPP;
    if (has(device, MTU_CHECK) && (mask & IBV_QP_PATH_MTU) && query_port(device->context, 1, &port, sizeof port) == 0 &&
        attr->path_mtu > port.active_mtu)
        return EINVAL;
    return 0;
}

/* Turns the card's attributes into Soft-RoCE's, or returns the error for those that the card refuses. */
static int translate_transition(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
    LOCK_SCOPE;
    struct device *device = device_of(qp->context);
    int error = check_transition(device, find_object(qp->context, qp->qp_num), attr, mask);
    if (!error && (mask & IBV_QP_AV))
        error = translate_path(device, &attr->ah_attr);
    if (!error && (mask & IBV_QP_PKEY_INDEX))
        error = translate_partition(device, &attr->pkey_index);
    if (mask & IBV_QP_TIMEOUT)
        observed.ack_timer = attr->timeout;
    if (mask & IBV_QP_PATH_MTU)
        observed.path_mtu = 128 << attr->path_mtu;
    attr->max_dest_rd_atomic = translate_reads(device, attr->max_dest_rd_atomic, device->card->reads_in);
    attr->max_rd_atomic = translate_reads(device, attr->max_rd_atomic, device->card->reads_out);
    return error;
}

static void record_transition(struct ibv_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
    LOCK_SCOPE;
    struct queue_pair *pair = find_object(qp->context, qp->qp_num);
    if (mask & IBV_QP_ACCESS_FLAGS)
        pair->access = attr->qp_access_flags;
    if (!(mask & IBV_QP_STATE))
        return;
    pair->was_ready_to_send |= attr->qp_state == IBV_QPS_RTS;
    pair->was_in_error |= attr->qp_state == IBV_QPS_ERR;
    if (attr->qp_state == IBV_QPS_RESET) {
        pair->was_ready_to_send = false;
        pair->waiting = NULL;
        pair->barrier = 0;
        clear_work_queue(&pair->sends);
        clear_work_queue(&pair->receives);
    }
}

EXPORTED int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
    enum health health = device_of(qp->context)->health;
    /* Linux mlx5_internal_err_ret_value answers the commands 2ERR_QP and 2RST_QP with success. */
    if (health != ALIVE)
        return health == FAILED && (attr->qp_state == IBV_QPS_ERR || attr->qp_state == IBV_QPS_RESET) ? 0 : EIO;

    struct ibv_qp_attr real = *attr;
    /* The mutex is not held here, because the kernel may wait a second for the peer's Ethernet address. */
    int error = translate_transition(qp, &real, mask) ?: REAL(ibv_modify_qp)(qp, &real, mask);
    if (error)
        errno = error;
    else
        record_transition(qp, attr, mask);
    return error;
}

/* Puts a queue pair in the error state, as the card does after a failed request. */
EXPORTED void card_break_queue_pair(int number)
{
    LOCK_SCOPE;
    for (struct device *device = devices; device; device = device->next) {
        struct queue_pair *pair = find_object(device->context, number);
        if (pair)
            ibv_modify_qp(pair->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
    }
}

EXPORTED int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask, struct ibv_qp_init_attr *init_attr)
{
    return creation_error(qp->context) ?: REAL(ibv_query_qp)(qp, attr, mask, init_attr);
}

EXPORTED int ibv_destroy_qp(struct ibv_qp *qp)
{
    struct ibv_context *context = qp->context;
    struct queue_pair *pair;
    {
        LOCK_SCOPE;
        pair = find_object(context, qp->qp_num);
        /* Soft-RoCE must not write into the ring that is freed here. */
        REAL(ibv_modify_qp)(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RESET}, IBV_QP_STATE);
        free_queue_pair(pair);
    }
    /* This waits until the queue pair's events have been acknowledged. */
    return destroy_result(context, REAL(ibv_destroy_qp)(qp));
}

EXPORTED struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
    LOCK_SCOPE;
    struct device *device = device_of(pd->context);
    const struct card *card = device->card;
    if (card->max_srq_wr == 0)
        return refuse(EOPNOTSUPP);
    if (init->attr.max_wr > (unsigned)card->max_srq_wr || init->attr.max_sge > (unsigned)card->max_srq_sge)
        return refuse(EINVAL);

    struct ibv_srq_init_attr real = *init;
    int error = creation_error(pd->context);
    struct ibv_srq *srq = error ? refuse(error) : WITH_REAL_ASYNC_FD(device, REAL(ibv_create_srq)(pd, &real));
    if (!srq)
        return NULL;

    struct shared_queue *queue = add_object(sizeof *queue, srq, 0);
    queue->receives = (struct work_queue){device, .shared = true, .depth = init->attr.max_wr, .max_sge = init->attr.max_sge};
    error = open_work_queue(&queue->receives, pd, mlx5_srq_bytes(card, &init->attr));
    if (error) {
        ibv_destroy_srq(srq);
        return refuse(error);
    }
    return srq;
}

EXPORTED int ibv_destroy_srq(struct ibv_srq *srq)
{
    LOCK_SCOPE;
    struct ibv_context *context = srq->context;
    struct shared_queue *queue = find_object(srq, 0);
    int result = REAL(ibv_destroy_srq)(srq);
    if (result == 0) {
        close_work_queue(&queue->receives);
        free_object(queue);
    }
    return destroy_result(context, result);
}
