/* Work queues, and the posts of receives. The shim keeps each request until a completion covers it. */
#include "shim.h"

#include <sys/mman.h>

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

uint64_t next_number(void)
{
    static uint64_t last;
    return ++last;
}

struct request *add_request(struct work_queue *queue, uint64_t wr_id)
{
    struct request *request = add_object(sizeof *request, NULL, next_number());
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

size_t length_of(const struct ibv_sge *segments, int count)
{
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += segments[i].length;
    return length;
}

int segments_read(struct device *device, const struct ibv_sge *list, int count)
{
    return count == 0 && list && has(device, READS_FIRST_SEGMENT) ? 1 : count;
}

int refusal(struct device *device, int error)
{
    return has(device, NEGATIVE_ERRORS) ? -error : error;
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
    struct ibv_recv_wr real = {receive->key.number, NULL, receive->segments, receive->segment_count}, *bad;
    struct ibv_sge slot = {.length = MIN(length_of(wr->sg_list, wr->num_sge), CQE_DATA_BYTES + 1)};
    /* The queue pair that takes a shared receive is not known yet, so for device memory the poll decides. */
    struct queue_pair *pair = qp ? find_object(qp->context, qp->qp_num) : NULL;
    bool scatters = pair ? pair->scatters : has(device, SCATTER_TO_CQE);
    if (scatters && slot.length > 0 && slot.length <= CQE_DATA_BYTES &&
        !in_device_memory(wr->sg_list, wr->num_sge, slot.length)) {
        receive->cqe_data = queue->free_slots[--queue->free_count];
        slot.addr = (uintptr_t)receive->cqe_data;
        slot.lkey = queue->ring->lkey;
        real.sg_list = &slot;
        real.num_sge = 1;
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
