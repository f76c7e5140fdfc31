/* Completion queues: their polls and their notifications. */
#include "shim.h"

/* Soft-RoCE's max_cqe. */
#define MAX_REAL_ENTRIES 32767

struct completion_queue {
    struct key key;
    struct device *device;
    /* A failed completion that waits while the requests before its own are reported. */
    struct ibv_wc held;
    bool holding;
    /* From a request for notification until its event is read. */
    bool armed;
    bool solicited_only;
    bool asked_again;
};

/* How many queues hold a completion. While there is none, an empty poll takes no lock. */
static _Atomic int holding_queues;

EXPORTED struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *cq_context,
                                      struct ibv_comp_channel *channel, int vector)
{
    LOCK_SCOPE;
    struct device *device = device_of(context);
    int error = creation_error(context);
    if (error)
        return refuse(error);
    /* Each queue pair can have the completion of a barrier too. */
    entries += MIN(entries, MAX(0, MAX_REAL_ENTRIES - entries));
    struct ibv_cq *cq = WITH_REAL_ASYNC_FD(device, REAL(ibv_create_cq)(context, entries, cq_context, channel, vector));
    if (cq) {
        struct completion_queue *queue = add_object(sizeof *queue, cq, 0);
        queue->device = device;
        observed.vectors |= 1l << vector % 63;
    }
    return cq;
}

static void set_holding(struct completion_queue *queue, bool holding)
{
    holding_queues += holding - queue->holding;
    queue->holding = holding;
}

EXPORTED int ibv_destroy_cq(struct ibv_cq *cq)
{
    LOCK_SCOPE;
    struct ibv_context *context = cq->context;
    struct completion_queue *queue = find_object(cq, 0);
    int result = REAL(ibv_destroy_cq)(cq);
    if (result == 0) {
        set_holding(queue, false);
        free_object(queue);
    }
    return destroy_result(context, result);
}

static void translate_failure(struct request *request, struct ibv_wc *wc)
{
    /* Soft-RoCE has statuses of its own for a message that is too long for its receive. */
    if (!request->queue->sends && (wc->status == IBV_WC_LOC_QP_OP_ERR || wc->status == IBV_WC_REM_INV_REQ_ERR))
        wc->status = IBV_WC_LOC_LEN_ERR;
    if (has(request->queue->device, BARE_ERRORS)) {
        struct ibv_wc set = *wc;
        memset(wc, 0xa5, sizeof *wc);
        wc->status = set.status;
        wc->vendor_err = set.vendor_err;
        wc->qp_num = set.qp_num;
    }
}

static void translate_receive(struct request *receive, struct queue_pair *pair, struct ibv_wc *wc)
{
    bool datagram = pair->qp->qp_type == IBV_QPT_UD;
    const struct card *card = receive->queue->device->card;
    if (pair->scatters && wc->opcode == IBV_WC_RECV && wc->byte_len <= CQE_DATA_BYTES)
        forbid_device_memory(receive->segments, receive->segment_count, wc->byte_len, "scatter-to-CQE");
    if (receive->cqe_data && wc->opcode == IBV_WC_RECV)
        copy_segments(receive, receive->cqe_data, wc->byte_len, true);
    if (!datagram && card->link == LINK_INFINIBAND)
        wc->wc_flags &= ~IBV_WC_GRH;
    if (datagram && card->link == LINK_INFINIBAND)
        translate_datagram(receive, wc);
    /* Soft-RoCE passes on the kernel's flag for an invalidation. rdma-core bnxt_re_poll_success_rcqe has none. */
    if (!datagram && (wc->wc_flags & IBV_WC_IP_CSUM_OK))
        wc->wc_flags = (wc->wc_flags & ~IBV_WC_IP_CSUM_OK) | (card->windows ? IBV_WC_WITH_INV : 0);
}

/* Turns Soft-RoCE's completion into the card's, and tells whether the card would have one. */
static bool translate(struct completion_queue *cq, struct ibv_wc *wc)
{
    struct device *device = cq->device;
    struct request *request = find_object(NULL, wc->wr_id);
    if (device->health != ALIVE || pass_barrier(device, wc) || !request)
        return false;

    struct work_queue *queue = request->queue;
    if (queue->sends && wc->status != IBV_WC_SUCCESS && has(device, FLUSHES_FROM_OLDEST) && queue->oldest != request) {
        cq->held = *wc;
        cq->held.status = IBV_WC_WR_FLUSH_ERR;
        set_holding(cq, true);
        request = queue->oldest;
    }
    while (queue->sends && queue->oldest != request)
        retire_request(queue->oldest);

    /* Only a shared receive outlives its queue pair. */
    struct queue_pair *pair = find_object(device->context, wc->qp_num);
    bool lost = !pair || (queue->shared && wc->status == IBV_WC_WR_FLUSH_ERR && has(device, LOSES_FLUSHED_SRQ_RECEIVES));
    if (wc->status != IBV_WC_SUCCESS)
        translate_failure(request, wc);
    else if (!queue->sends && !lost)
        translate_receive(request, pair, wc);
    wc->wr_id = request->wr_id;
    retire_request(request);
    return !lost;
}

int poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *wc)
{
    bool taken = holding_queues == 0;
    if (limit < 1 || (taken && rxe.poll_cq(cq, 1, wc) == 0))
        return 0;

    LOCK_SCOPE;
    struct completion_queue *queue = find_object(cq, 0);
    int count = taken && translate(queue, wc);
    while (count < limit && (queue->holding || rxe.poll_cq(cq, 1, &wc[count]) == 1)) {
        if (queue->holding)
            wc[count] = queue->held;
        set_holding(queue, false);
        count += translate(queue, &wc[count]);
    }
    return count;
}

static int arm(struct completion_queue *queue, struct ibv_cq *cq, bool solicited_only)
{
    queue->armed = true;
    queue->solicited_only = solicited_only;
    queue->asked_again = false;
    return rxe.req_notify_cq(cq, solicited_only);
}

int req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
    LOCK_SCOPE;
    struct completion_queue *queue = find_object(cq, 0);
    bool widens = queue->solicited_only && !solicited_only;
    if (queue->armed && !widens && has(queue->device, ARM_SEQUENCE | DEFERRED_ARM)) {
        queue->asked_again = true;
        return 0;
    }
    return arm(queue, cq, solicited_only);
}

EXPORTED int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context)
{
    if (REAL(ibv_get_cq_event)(channel, cq, cq_context) != 0)
        return -1;
    LOCK_SCOPE;
    struct completion_queue *queue = find_object(*cq, 0);
    queue->armed = false;
    if (queue->asked_again && has(queue->device, DEFERRED_ARM))
        arm(queue, *cq, false);
    return 0;
}
