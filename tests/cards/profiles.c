/*
 * The cards. The limits are from each driver's query_device and create_qp. Where a driver takes a limit from firmware,
 * the value is a usual one, which no source confirms.
 */
#include "shim.h"

#define GIB (1u << 30)
/* Soft-RoCE's limit, which stands for any higher one. */
#define MAX_SRQ_SGE 27
#define WINDOWS_2B (IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B)

#define MLX5_QUIRKS (SLOTS_FREED_BY_POLL | MLX5_RINGS | SCATTER_TO_CQE | ARM_SEQUENCE | BARE_ERRORS | STATE_CHECKS | DMA_BUF)

/* Linux mlx5_ib_query_device. Soft-RoCE inlines at most 512 bytes, where the card takes 828. */
#define MLX5 \
    .vendor = 0x02c9, .max_sge = 30, .max_sge_rd = 30, .max_inline = 512, .reads_in = 16, .reads_out = 16, \
    .window_flags = WINDOWS_2B, .windows = true, .max_srq_wr = 32767, .max_srq_sge = MAX_SRQ_SGE, .max_msg_sz = GIB, \
    .ack_delay = 16

static const struct card cards[] = {
    /* Linux mlx5_ib_calc_max_qp_wr gives 8192. */
    {"mlx5", LINK_ROCE, MLX5, .max_qp_wr = 8192, .atomics = IBV_ATOMIC_HCA, .quirks = MLX5_QUIRKS | BOTH_ROCE_VERSIONS},

    /* A virtual function with no atomics, under a kernel that has no mlx5_ib_calc_max_qp_wr and states 32768. */
    {"mlx5-sriov", LINK_INFINIBAND, MLX5, .max_qp_wr = 32768, .quirks = MLX5_QUIRKS | GRH_REQUIRED | ATOMIC_ACCESS_CHECK},

    {"mlx5-dying", LINK_ROCE, MLX5, .max_qp_wr = 8192, .atomics = IBV_ATOMIC_HCA,
     .quirks = MLX5_QUIRKS | BOTH_ROCE_VERSIONS | MORTAL},

    {"mlx5-odp", LINK_ROCE, MLX5, .max_qp_wr = 8192, .atomics = IBV_ATOMIC_HCA,
     .quirks = MLX5_QUIRKS | BOTH_ROCE_VERSIONS | ON_DEMAND_PAGING},

    /* Linux mlx4_ib_query_device, with MLX4_MAX_SGE_RD. */
    {"mlx4", LINK_INFINIBAND, .vendor = 0x02c9, .max_qp_wr = 16351, .max_sge = 32, .max_sge_rd = 30, .max_inline = 512,
     .reads_in = 16, .reads_out = 128, .atomics = IBV_ATOMIC_HCA, .window_flags = WINDOWS_2B, .windows = true,
     .max_srq_wr = 16383, .max_srq_sge = MAX_SRQ_SGE, .max_msg_sz = GIB, .ack_delay = 15,
     .quirks = SLOTS_FREED_BY_POLL | ARM_SEQUENCE | BARE_ERRORS | PINS_WRITABLE},

    /* An E810 in RoCE mode. Linux irdma_query_device reports no type 2 windows, which irdma_ualloc_mw allocates. */
    {"irdma", LINK_ROCE, .vendor = 0x8086, .max_qp_wr = 4063, .max_sge = 13, .max_sge_rd = 13, .max_inline = 101,
     .reads_in = 127, .reads_out = 255, .window_flags = IBV_DEVICE_MEM_WINDOW, .windows = true, .max_msg_sz = 2 * GIB - 1,
     .quirks = SLOTS_FREED_BY_POLL | READS_FIRST_SEGMENT | INLINES_ONE_SEGMENT | IRDMA_STATES | DEFERRED_ARM |
               FLUSHES_FROM_OLDEST | DMA_BUF},

    /* Linux bnxt_re_query_device reports type 2 windows, but rdma-core's bnxt_re_cntx_ops has no alloc_mw. */
    {"bnxt_re", LINK_ROCE, .vendor = 0x14e4, .max_qp_wr = 4351, .max_sge = 6, .max_sge_rd = 6, .max_inline = 96,
     .reads_in = 126, .reads_out = 126, .atomics = IBV_ATOMIC_GLOB, .window_flags = WINDOWS_2B, .max_srq_wr = 4351,
     .max_srq_sge = 6, .max_msg_sz = GIB, .ack_delay = 16,
     .quirks = SLOTS_FREED_BY_POLL | FLUSHES_FROM_OLDEST | LOSES_FLUSHED_SRQ_RECEIVES | MTU_CHECK | NEGATIVE_ERRORS | DMA_BUF},

    /* Linux qedr_query_device. Nothing sets its max_srq_sge, so no shared receive has room for a segment. */
    {"qedr", LINK_ROCE, .vendor = 0x1077, .max_qp_wr = 32767, .max_sge = 4, .max_sge_rd = 4, .max_inline = 256,
     .reads_in = 32, .reads_out = 128, .atomics = IBV_ATOMIC_GLOB, .max_srq_wr = 32767, .max_msg_sz = GIB, .ack_delay = 15,
     .quirks = SLOTS_FREED_BY_POLL | NEGATIVE_ERRORS | NO_DATAGRAMS},

    /* Linux hfi1_fill_device_attr. Soft-RoCE has 32 segments, where the card has 96. */
    {"hfi1", LINK_INFINIBAND, .vendor = 0x1175, .max_qp_wr = 16383, .max_sge = 32, .max_sge_rd = 32, .reads_in = 16,
     .reads_out = 255, .atomics = IBV_ATOMIC_GLOB, .max_srq_wr = 131071, .max_srq_sge = MAX_SRQ_SGE, .max_msg_sz = 2 * GIB,
     .quirks = IGNORES_INLINE},

    /* The limits of an X722, from Linux i40iw_init_hw, on RoCE. The card itself speaks only iWARP. */
    {"few-segments", LINK_ROCE, .vendor = 0x8086, .max_qp_wr = 895, .max_sge = 3, .max_sge_rd = 1, .max_inline = 48,
     .reads_in = 63, .reads_out = 127, .max_msg_sz = 2 * GIB - 1, .quirks = SLOTS_FREED_BY_POLL},

    /* Linux mana_ib_query_device and mana_ib_query_port state no vendor and no largest message. rdma-core mana_create_qp has no UD. */
    {"mana", LINK_ROCE, .max_qp_wr = 16384, .max_sge = 14, .max_sge_rd = 14, .reads_in = 16, .reads_out = 16,
     .quirks = SLOTS_FREED_BY_POLL | NO_DATAGRAMS},

    /* Linux erdma_query_device. */
    {"erdma", LINK_IWARP, .vendor = 0x1ded, .max_qp_wr = 8192, .max_sge = 1, .max_sge_rd = 1, .max_inline = 96,
     .reads_in = 128, .reads_out = 128, .max_msg_sz = UINT32_MAX, .quirks = NO_DATAGRAMS},

    /* Linux efa_query_device and efa_query_port. */
    {"efa", LINK_EFA, .vendor = 0x1d0f, .max_qp_wr = 4096, .max_sge = 2, .max_sge_rd = 1, .max_inline = 32,
     .max_msg_sz = 4096},
};

static const struct card *selected;

/* Chooses the card for the contexts that are opened from now on. Returns -1 if there is no such profile. */
EXPORTED int card_select(const char *name)
{
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) {
        if (strcmp(cards[i].name, name) == 0) {
            selected = &cards[i];
            return 0;
        }
    }
    return -1;
}

const struct card *selected_card(void)
{
    const char *name = getenv("JDAPL_TEST_CARD") ?: "";
    if (!selected && card_select(name) != 0) {
        fprintf(stderr, "card-shim: JDAPL_TEST_CARD is '%s', which is none of:", name);
        for (size_t i = 0; i < sizeof cards / sizeof *cards; i++)
            fprintf(stderr, " %s", cards[i].name);
        fprintf(stderr, "\n");
        _Exit(2);
    }
    return selected;
}
