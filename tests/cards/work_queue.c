/* The posts. The shim keeps each work request until a completion covers it, as a card's library does. */
#include "shim.h"

#include <sys/mman.h>

/* No region of Soft-RoCE has this key. */
#define BAD_KEY 0xfffffff0

/* rdma-core mlx5 set_bind_wr */
#define MLX5_MAX_WINDOW (1ul << 31)

/* Pins the memory of an mlx5 ring, and divides its start among the receives. Returns an error number. */
int open_work_queue(struct work_queue *queue, struct ibv_pd *pd, size_t ring_bytes)
{
    if (!has(queue->device, MLX5_RINGS))
        return 0;
    size_t length = MAX(ring_bytes, (size_t)queue->depth * CQE_DATA_BYTES);
    char *ring = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED)
        return errno;
    queue->ring = REAL(ibv_reg_mr)(pd, ring, length, IBV_ACCESS_LOCAL_WRITE);
    if (!queue->ring) {
        int error = errno;
        munmap(ring, length);
        return error;
    }
    queue->free_slots = calloc(queue->depth, sizeof *queue->free_slots);
    for (; queue->free_count < queue->depth; queue->free_count++)
        queue->free_slots[queue->free_count] = ring + (size_t)queue->free_count * CQE_DATA_BYTES;
    return 0;
}

/* Forgets the requests, and so drops their completions that have not been polled (rdma-core __mlx5_cq_clean). */
void clear_work_queue(struct work_queue *queue)
{
    while (queue->oldest)
        retire_request(queue->oldest);
}

void close_work_queue(struct work_queue *queue)
{
    clear_work_queue(queue);
    if (queue->ring) {
        struct ibv_mr ring = *queue->ring;
        REAL(ibv_dereg_mr)(queue->ring);
        munmap(ring.addr, ring.length);
    }
    free(queue->free_slots);
}

static struct request *add_request(struct work_queue *queue, uint64_t wr_id)
{
    static uint64_t last_number;
    struct request *request = add_object(sizeof *request, NULL, ++last_number);
    request->queue = queue;
    request->wr_id = wr_id;
    *(queue->newest ? &queue->newest->next : &queue->oldest) = request;
    queue->newest = request;
    queue->length++;
    return request;
}

void retire_request(struct request *request)
{
    struct work_queue *queue = request->queue;
    struct request **link = &queue->oldest, *previous = NULL;
    for (; *link != request; link = &previous->next)
        previous = *link;
    *link = request->next;
    if (queue->newest == request)
        queue->newest = previous;
    queue->length--;
    if (request->cqe_data)
        queue->free_slots[queue->free_count++] = request->cqe_data;
    free_object(request);
}

/* Copies to or from the start of a receive's memory. */
void copy_segments(struct request *receive, void *bytes, size_t length, bool into_segments)
{
    for (int i = 0; i < receive->segment_count && length > 0; i++) {
        void *segment = (void *)receive->segments[i].addr;
        size_t step = MIN(length, receive->segments[i].length);
        memcpy(into_segments ? segment : bytes, into_segments ? bytes : segment, step);
        bytes += step;
        length -= step;
    }
}

static size_t length_of(const struct ibv_sge *segments, int count)
{
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += segments[i].length;
    return length;
}

static int segments_read(struct device *device, const struct ibv_sge *list, int count)
{
    return count == 0 && list && has(device, READS_FIRST_SEGMENT) ? 1 : count;
}

static int refusal(struct device *device, int error)
{
    return has(device, NEGATIVE_ERRORS) ? -error : error;
}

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

static int post_one_send(struct queue_pair *pair, const struct ibv_send_wr *wr)
{
    struct device *device = pair->sends.device;
    int error = check_send(pair, wr);
    if (error)
        return error;

    struct request *request = add_request(&pair->sends, wr->wr_id);
    struct ibv_send_wr real = *wr, *bad;
    real.wr_id = request->key.number;
    real.next = NULL;
    if (wr->opcode == IBV_WR_RDMA_WRITE || wr->opcode == IBV_WR_RDMA_READ)
        real.num_sge = segments_read(device, wr->sg_list, wr->num_sge);
    if (has(device, IGNORES_INLINE))
        real.send_flags &= ~IBV_SEND_INLINE;
    observed.inline_sends += (real.send_flags & IBV_SEND_INLINE) != 0;
    /* No library checks max_sge_rd, so it is the card that fails such a read. */
    if (wr->opcode == IBV_WR_RDMA_READ && wr->num_sge > device->card->max_sge_rd) {
        real.sg_list = memcpy(request->segments, wr->sg_list, wr->num_sge * sizeof *wr->sg_list);
        real.sg_list[0].lkey = BAD_KEY;
    }
    /* A dead card's doorbell is a page that takes any write (Linux rdma_umap_fault). */
    error = device->health == ALIVE ? rxe.post_send(pair->qp, &real, &bad) : 0;
    if (error)
        retire_request(request);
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

/* Writes the segments for Soft-RoCE, with the receive's first bytes in a slot of the ring, and returns their number. */
static int divert_start(struct request *receive, struct ibv_sge *diverted)
{
    struct work_queue *queue = receive->queue;
    size_t skip = MIN(CQE_DATA_BYTES, length_of(receive->segments, receive->segment_count));
    int count = 1;
    receive->cqe_data = queue->free_slots[--queue->free_count];
    diverted[0] = (struct ibv_sge){(uintptr_t)receive->cqe_data, skip, queue->ring->lkey};
    for (int i = 0; i < receive->segment_count; i++) {
        struct ibv_sge segment = receive->segments[i];
        size_t step = MIN(skip, segment.length);
        skip -= step;
        if (step < segment.length)
            diverted[count++] = (struct ibv_sge){segment.addr + step, segment.length - step, segment.lkey};
    }
    return count;
}

/* Posts to a queue pair, or if that is NULL to an SRQ. */
static int post_one_receive(struct work_queue *queue, struct ibv_qp *qp, struct ibv_srq *srq, const struct ibv_recv_wr *wr)
{
    struct device *device = queue->device;
    if (wr->num_sge > queue->max_sge || (qp && has(device, STATE_CHECKS) && qp->state == IBV_QPS_RESET))
        return EINVAL;
    if (has(device, SLOTS_FREED_BY_POLL) && queue->length == queue->depth)
        return ENOMEM;

    struct request *receive = add_request(queue, wr->wr_id);
    receive->segment_count = segments_read(device, wr->sg_list, wr->num_sge);
    memcpy(receive->segments, wr->sg_list, receive->segment_count * sizeof *wr->sg_list);
    struct ibv_sge diverted[MAX_SEGMENTS];
    struct ibv_recv_wr real = {receive->key.number, NULL, receive->segments, receive->segment_count}, *bad;
    if (has(device, SCATTER_TO_CQE) && wr->num_sge > 0) {
        real.sg_list = diverted;
        real.num_sge = divert_start(receive, diverted);
    }
    int error = device->health != ALIVE ? 0 : qp ? rxe.post_recv(qp, &real, &bad) : rxe.post_srq_recv(srq, &real, &bad);
    if (error)
        retire_request(receive);
    return error;
}

static int post_receives(struct work_queue *queue, struct ibv_qp *qp, struct ibv_srq *srq, struct ibv_recv_wr *wr,
                         struct ibv_recv_wr **bad_wr)
{
    for (; wr; wr = wr->next) {
        int error = post_one_receive(queue, qp, srq, wr);
        if (error) {
            *bad_wr = wr;
            return refusal(queue->device, error);
        }
    }
    return 0;
}

int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    LOCK_SCOPE;
    struct queue_pair *pair = find_object(qp->context, qp->qp_num);
    return post_receives(&pair->receives, qp, NULL, wr, bad_wr);
}

int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    LOCK_SCOPE;
    struct shared_queue *queue = find_object(srq, 0);
    return post_receives(&queue->receives, NULL, srq, wr, bad_wr);
}
