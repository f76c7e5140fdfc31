/* The posts to a send queue. */
#include "shim.h"

/* No region of Soft-RoCE has this key. */
#define BAD_KEY 0xfffffff0

/* rdma-core mlx5 set_bind_wr */
#define MLX5_MAX_WINDOW (1ul << 31)

static int check_send(struct queue_pair *pair, const struct ibv_send_wr *wr)
{
    struct device *device = pair->sends.device;
    if (wr->num_sge > pair->sends.max_sge || (has(device, STATE_CHECKS) && !pair->was_ready_to_send) ||
        (has(device, SLOTS_FREED_BY_POLL) && pair->sends.length == pair->sends.depth))
        return ENOMEM;
    /* rdma-core mlx5 set_data_inl_seg */
    if ((wr->send_flags & IBV_SEND_INLINE) && !has(device, IGNORES_INLINE) &&
        length_of(wr->sg_list, wr->num_sge) > pair->max_inline)
        return ENOMEM;
    switch (wr->opcode) {
    case IBV_WR_ATOMIC_CMP_AND_SWP:
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
        return device->card->atomics == IBV_ATOMIC_NONE ? EINVAL : 0;
    case IBV_WR_BIND_MW:
        return has(device, MLX5_RINGS) && wr->bind_mw.bind_info.length > MLX5_MAX_WINDOW ? EOPNOTSUPP : 0;
    default:
        return 0;
    }
}

/* Linux mlx5 configure_requester_scat_cqe scatters short responses too, if every request is signaled. */
static void check_copies(struct queue_pair *pair, const struct ibv_send_wr *wr)
{
    size_t length = length_of(wr->sg_list, wr->num_sge);
    bool fetches = wr->opcode == IBV_WR_RDMA_READ || wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
                   wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
    if (wr->send_flags & IBV_SEND_INLINE)
        forbid_device_memory(wr->sg_list, wr->num_sge, length, "an inline send");
    if (fetches && pair->scatters && pair->signals_all && length <= CQE_DATA_BYTES)
        forbid_device_memory(wr->sg_list, wr->num_sge, length, "scatter-to-CQE of a response");
}

/* Turns the card's request into Soft-RoCE's. */
static void translate_send(struct request *request, const struct ibv_send_wr *wr)
{
    struct device *device = request->queue->device;
    struct ibv_send_wr *real = &request->wr;
    *real = *wr;
    real->wr_id = request->key.number;
    real->next = NULL;
    if (wr->opcode == IBV_WR_RDMA_WRITE || wr->opcode == IBV_WR_RDMA_READ)
        real->num_sge = segments_read(device, wr->sg_list, wr->num_sge);
    if (has(device, IGNORES_INLINE))
        real->send_flags &= ~IBV_SEND_INLINE;
    if (real->send_flags & IBV_SEND_INLINE) {
        observed.inline_sends++;
        real->num_sge = has(device, INLINES_ONE_SEGMENT) ? MIN(real->num_sge, 1) : real->num_sge;
    }
    real->sg_list = memcpy(request->segments, wr->sg_list, real->num_sge * sizeof *wr->sg_list);
    /* No library checks max_sge_rd, so it is the card that fails such a read. */
    if (wr->opcode == IBV_WR_RDMA_READ && wr->num_sge > device->card->max_sge_rd)
        real->sg_list[0].lkey = BAD_KEY;
    if (wr->opcode == IBV_WR_BIND_MW) {
        real->bind_mw.mw = memcpy(&request->window, wr->bind_mw.mw, sizeof request->window);
        real->bind_mw.bind_info.mr = memcpy(&request->region, wr->bind_mw.bind_info.mr, sizeof request->region);
    }
}

/* Tells whether an unfinished request before this one goes to the peer, and so may be retransmitted. */
static bool follows_transfer(struct queue_pair *pair, struct request *send)
{
    for (struct request *earlier = pair->sends.oldest; earlier != send; earlier = earlier->next)
        if (earlier->wr.opcode != IBV_WR_BIND_MW && earlier->wr.opcode != IBV_WR_LOCAL_INV)
            return true;
    return false;
}

/*
 * Gives Soft-RoCE the sends from one on, and returns an error number. Soft-RoCE binds a window again when it retransmits
 * the requests before the bind, which no card does. So such a bind waits for a barrier: an empty write that the program never sees.
 */
static int submit_sends(struct queue_pair *pair, struct request *first, bool after_barrier)
{
    struct ibv_send_wr *bad;
    int error = 0;
    for (struct request *send = first; send && !error; send = send->next, after_barrier = false) {
        if (send->wr.opcode == IBV_WR_BIND_MW && !after_barrier && follows_transfer(pair, send)) {
            pair->waiting = send;
            pair->barrier = next_number();
            struct ibv_send_wr write = {pair->barrier, .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED};
            return rxe.post_send(pair->qp, &write, &bad);
        }
        error = rxe.post_send(pair->qp, &send->wr, &bad);
    }
    return error;
}

/* Submits what waits behind a barrier, and tells whether this completion is a barrier's. */
bool pass_barrier(struct device *device, const struct ibv_wc *wc)
{
    struct queue_pair *pair = find_object(device->context, wc->qp_num);
    if (!pair || pair->barrier != wc->wr_id)
        return false;
    struct request *first = pair->waiting;
    pair->waiting = NULL;
    pair->barrier = 0;
    if (submit_sends(pair, first, true) != 0)
        abort();
    return true;
}

static int post_one_send(struct queue_pair *pair, const struct ibv_send_wr *wr)
{
    int error = check_send(pair, wr);
    if (error)
        return error;
    check_copies(pair, wr);
    struct request *request = add_request(&pair->sends, wr->wr_id);
    translate_send(request, wr);
    /* A dead card's doorbell is a page that takes any write (Linux rdma_umap_fault). */
    if (pair->sends.device->health != ALIVE)
        return 0;
    if (pair->waiting) {
        /* The memory may be gone by the time of the copy, and a key makes that harmless. */
        request->wr.send_flags &= ~IBV_SEND_INLINE;
        return 0;
    }
    error = submit_sends(pair, request, false);
    if (error) {
        pair->waiting = NULL;
        retire_request(request);
    }
    return error;
}

int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    LOCK_SCOPE;
    struct queue_pair *pair = find_object(qp->context, qp->qp_num);
    for (; wr; wr = wr->next) {
        int error = post_one_send(pair, wr);
        if (error) {
            *bad_wr = wr;
            return refusal(pair->sends.device, error);
        }
    }
    return 0;
}
