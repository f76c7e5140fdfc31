package org.jdapl.internal.openib.ffi;

/**
 * The constants, sizes and offsets of libibverbs that we rely on. All but two are the same on x86-64 and aarch64. A
 * test checks each value against the system's headers, by its name and its {@link CSymbol} annotation.
 */
public final class VerbsAbi {
    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 2;
    public static final int IBV_ACCESS_REMOTE_READ = 4;
    public static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    public static final int IBV_ACCESS_MW_BIND = 16;
    public static final int IBV_ACCESS_ON_DEMAND = 64;
    public static final int IBV_ODP_SUPPORT = 1;
    public static final int IBV_ODP_SUPPORT_IMPLICIT = 2;
    public static final int IBV_ODP_SUPPORT_SEND = 1;
    public static final int IBV_ODP_SUPPORT_RECV = 2;
    public static final int IBV_ODP_SUPPORT_WRITE = 4;
    public static final int IBV_ODP_SUPPORT_READ = 8;
    public static final int IBV_ADVISE_MR_ADVICE_PREFETCH = 0;
    public static final int IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE = 1;
    static final int IBV_MW_TYPE_2 = 2;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 1 << 23;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;

    public static final int IBV_PORT_DOWN = 1;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_TRANSPORT_IB = 0;
    public static final int IBV_TRANSPORT_IWARP = 1;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;
    public static final int IBV_GID_TYPE_ROCE_V2 = 2;
    public static final int IBV_MTU_256 = 1;

    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UD = 4;
    static final int IBV_QP_INIT_ATTR_PD = 1;
    static final int MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS = 1;
    static final int MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE = 8;
    public static final int IBV_QPS_RESET = 0;
    public static final int IBV_QPS_INIT = 1;
    public static final int IBV_QPS_RTR = 2;
    public static final int IBV_QPS_RTS = 3;
    public static final int IBV_QPS_ERR = 6;

    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_ACCESS_FLAGS = 8;
    public static final int IBV_QP_PKEY_INDEX = 16;
    public static final int IBV_QP_PORT = 32;
    public static final int IBV_QP_QKEY = 64;
    public static final int IBV_QP_AV = 128;
    public static final int IBV_QP_PATH_MTU = 256;
    public static final int IBV_QP_TIMEOUT = 512;
    public static final int IBV_QP_RETRY_CNT = 1024;
    public static final int IBV_QP_RNR_RETRY = 2048;
    public static final int IBV_QP_RQ_PSN = 4096;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    public static final int IBV_QP_MIN_RNR_TIMER = 32768;
    public static final int IBV_QP_SQ_PSN = 65536;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    public static final int IBV_QP_DEST_QPN = 1048576;

    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    public static final int IBV_WR_LOCAL_INV = 7;
    public static final int IBV_WR_BIND_MW = 8;
    public static final int IBV_WR_SEND_WITH_INV = 9;
    public static final int IBV_ATOMIC_NONE = 0;
    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 2;
    public static final int IBV_SEND_SOLICITED = 4;
    public static final int IBV_SEND_INLINE = 8;

    public static final int IBV_WC_SUCCESS = 0;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    public static final int IBV_WC_GRH = 1;
    public static final int IBV_WC_IP_CSUM_OK = 4;
    public static final int IBV_WC_WITH_INV = 8;

    public static final int IBV_EVENT_CQ_ERR = 0;
    public static final int IBV_EVENT_QP_FATAL = 1;
    public static final int IBV_EVENT_QP_REQ_ERR = 2;
    public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    public static final int IBV_EVENT_DEVICE_FATAL = 8;
    public static final int IBV_EVENT_PORT_ACTIVE = 9;
    public static final int IBV_EVENT_PORT_ERR = 10;
    public static final int IBV_EVENT_LID_CHANGE = 11;
    public static final int IBV_EVENT_PKEY_CHANGE = 12;
    public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    public static final int IBV_EVENT_GID_CHANGE = 18;

    public static final int EINVAL = 22;
    public static final int ENETUNREACH = 101;
    public static final int ETIMEDOUT = 110;
    public static final int EHOSTUNREACH = 113;

    private VerbsAbi() {}

    @CSymbol("struct ibv_context")
    public static final class Context {
        @CSymbol("ops.alloc_mw")
        static final int ALLOC_MW = 64;

        @CSymbol("ops.dealloc_mw")
        static final int DEALLOC_MW = 80;

        @CSymbol("ops.poll_cq")
        static final int POLL_CQ = 96;

        @CSymbol("ops.req_notify_cq")
        static final int REQ_NOTIFY_CQ = 104;

        @CSymbol("ops.post_srq_recv")
        static final int POST_SRQ_RECV = 168;

        @CSymbol("ops.post_send")
        static final int POST_SEND = 208;

        @CSymbol("ops.post_recv")
        static final int POST_RECV = 216;

        public static final int DEVICE = 0;
        public static final int ASYNC_FD = 268;
        public static final int NUM_COMP_VECTORS = 272;

        private Context() {}
    }

    @CSymbol("struct ibv_device")
    public static final class Device {
        public static final int TRANSPORT_TYPE = 20;

        private Device() {}
    }

    /** {@code struct verbs_context} grows at its front, so only the distances to its last member are stable. */
    public static final class ExtendedContext {
        // ABI_COMPAT and PLAIN_SIZE are 8 more on aarch64, where a mutex is longer.

        @CSymbol("offsetof(struct ibv_context, abi_compat) - 8 * ARM")
        public static final int ABI_COMPAT = 320;

        @CSymbol("sizeof(struct ibv_context) - 8 * ARM")
        public static final int PLAIN_SIZE = 328;

        @CSymbol("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, sz)")
        public static final int SZ = 8;

        @CSymbol("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, query_device_ex)")
        public static final int QUERY_DEVICE_EX = 104;

        @CSymbol("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, advise_mr)")
        public static final int ADVISE_MR = 312;

        private ExtendedContext() {}
    }

    @CSymbol("struct ibv_device_attr_ex")
    public static final class DeviceAttrEx {
        @CSymbol("odp_caps.general_caps")
        public static final int ODP_GENERAL = 240;

        @CSymbol("odp_caps.per_transport_caps.rc_odp_caps")
        public static final int ODP_RELIABLE = 248;

        @CSymbol("odp_caps.per_transport_caps.ud_odp_caps")
        public static final int ODP_DATAGRAM = 256;

        /** The first member that we do not need, and so the size that we ask the driver to fill. */
        @CSymbol("completion_timestamp_mask")
        public static final int AFTER_ODP = 264;

        private DeviceAttrEx() {}
    }

    @CSymbol("struct ibv_device_attr")
    public static final class DeviceAttr {
        public static final int SIZE = 232;
        public static final int FW_VER = 0;
        public static final int NODE_GUID = 64;
        public static final int MAX_MR_SIZE = 80;
        public static final int VENDOR_ID = 96;
        public static final int VENDOR_PART_ID = 100;
        public static final int HW_VER = 104;
        public static final int MAX_QP = 108;
        public static final int MAX_QP_WR = 112;
        public static final int DEVICE_CAP_FLAGS = 116;
        public static final int MAX_SGE = 120;
        public static final int MAX_SGE_RD = 124;
        public static final int MAX_CQ = 128;
        public static final int MAX_CQE = 132;
        public static final int MAX_MR = 136;
        public static final int MAX_PD = 140;
        public static final int MAX_QP_RD_ATOM = 144;
        public static final int MAX_QP_INIT_RD_ATOM = 156;
        public static final int ATOMIC_CAP = 164;
        public static final int MAX_MW = 176;
        public static final int MAX_SRQ = 212;
        public static final int MAX_SRQ_WR = 216;
        public static final int MAX_SRQ_SGE = 220;
        public static final int LOCAL_CA_ACK_DELAY = 226;
        public static final int PHYS_PORT_CNT = 227;

        private DeviceAttr() {}
    }

    @CSymbol("struct ibv_port_attr")
    public static final class PortAttr {
        public static final int STATE = 0;
        public static final int ACTIVE_MTU = 8;
        public static final int GID_TBL_LEN = 12;
        public static final int MAX_MSG_SZ = 20;
        public static final int PKEY_TBL_LEN = 32;
        public static final int LID = 34;
        public static final int LINK_LAYER = 46;
        public static final int FLAGS = 47;

        private PortAttr() {}
    }

    @CSymbol("struct ibv_gid_entry")
    public static final class GidEntry {
        public static final int SIZE = 32;
        public static final int GID = 0;
        public static final int GID_INDEX = 16;
        public static final int PORT_NUM = 20;
        public static final int GID_TYPE = 24;
        public static final int NDEV_IFINDEX = 28;

        private GidEntry() {}
    }

    @CSymbol("struct ibv_mr")
    public static final class Mr {
        public static final int LKEY = 36;
        public static final int RKEY = 40;

        private Mr() {}
    }

    @CSymbol("struct ibv_mw")
    public static final class Mw {
        public static final int RKEY = 16;

        private Mw() {}
    }

    @CSymbol("struct ibv_srq_init_attr")
    public static final class SrqInitAttr {
        public static final int SIZE = 24;

        @CSymbol("attr.max_wr")
        public static final int MAX_WR = 8;

        @CSymbol("attr.max_sge")
        public static final int MAX_SGE = 12;

        private SrqInitAttr() {}
    }

    @CSymbol("struct ibv_comp_channel")
    public static final class CompChannel {
        public static final int FD = 8;

        private CompChannel() {}
    }

    @CSymbol("struct ibv_qp")
    public static final class Qp {
        public static final int QP_NUM = 52;

        private Qp() {}
    }

    @CSymbol("struct ibv_qp_init_attr")
    public static final class QpInitAttr {
        public static final int SIZE = 64;
        public static final int SEND_CQ = 8;
        public static final int RECV_CQ = 16;
        public static final int SRQ = 24;

        @CSymbol("cap.max_send_wr")
        public static final int MAX_SEND_WR = 32;

        @CSymbol("cap.max_recv_wr")
        public static final int MAX_RECV_WR = 36;

        @CSymbol("cap.max_send_sge")
        public static final int MAX_SEND_SGE = 40;

        @CSymbol("cap.max_recv_sge")
        public static final int MAX_RECV_SGE = 44;

        @CSymbol("cap.max_inline_data")
        public static final int MAX_INLINE_DATA = 48;

        public static final int QP_TYPE = 52;

        private QpInitAttr() {}
    }

    /** This struct starts as {@link QpInitAttr} does. Its mask says which of the later members the library reads. */
    @CSymbol("struct ibv_qp_init_attr_ex")
    static final class QpInitAttrEx {
        static final int COMP_MASK = 60;
        static final int PD = 64;

        private QpInitAttrEx() {}
    }

    @CSymbol("struct mlx5dv_qp_init_attr")
    static final class Mlx5QpInitAttr {
        static final int COMP_MASK = 0;
        static final int CREATE_FLAGS = 8;

        private Mlx5QpInitAttr() {}
    }

    @CSymbol("struct ibv_qp_attr")
    public static final class QpAttr {
        public static final int SIZE = 144;
        public static final int QP_STATE = 0;
        public static final int PATH_MTU = 8;
        public static final int QKEY = 16;
        public static final int RQ_PSN = 20;
        public static final int SQ_PSN = 24;
        public static final int DEST_QP_NUM = 28;
        public static final int QP_ACCESS_FLAGS = 32;
        public static final int AH_ATTR = 56;
        public static final int PKEY_INDEX = 120;
        public static final int MAX_RD_ATOMIC = 126;
        public static final int MAX_DEST_RD_ATOMIC = 127;
        public static final int MIN_RNR_TIMER = 128;
        public static final int PORT_NUM = 129;
        public static final int TIMEOUT = 130;
        public static final int RETRY_CNT = 131;
        public static final int RNR_RETRY = 132;

        private QpAttr() {}
    }

    @CSymbol("struct ibv_ah_attr")
    public static final class AhAttr {
        public static final int SIZE = 32;

        @CSymbol("grh.dgid")
        public static final int DGID = 0;

        @CSymbol("grh.sgid_index")
        public static final int SGID_INDEX = 20;

        @CSymbol("grh.hop_limit")
        public static final int HOP_LIMIT = 21;

        @CSymbol("grh.traffic_class")
        public static final int TRAFFIC_CLASS = 22;

        public static final int DLID = 24;
        public static final int SL = 26;
        public static final int IS_GLOBAL = 29;
        public static final int PORT_NUM = 30;

        private AhAttr() {}
    }

    @CSymbol("struct ibv_sge")
    public static final class Sge {
        public static final int SIZE = 16;
        public static final int ADDR = 0;
        public static final int LENGTH = 8;
        public static final int LKEY = 12;

        private Sge() {}
    }

    @CSymbol("struct ibv_send_wr")
    public static final class SendWr {
        public static final int SIZE = 128;
        public static final int WR_ID = 0;
        public static final int NEXT = 8;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
        public static final int OPCODE = 28;
        public static final int SEND_FLAGS = 32;
        public static final int IMM_DATA = 36;
        public static final int INVALIDATE_RKEY = 36;

        @CSymbol("wr.rdma.remote_addr")
        public static final int REMOTE_ADDR = 40;

        @CSymbol("wr.rdma.rkey")
        public static final int RKEY = 48;

        @CSymbol("wr.atomic.remote_addr")
        public static final int ATOMIC_ADDR = 40;

        @CSymbol("wr.atomic.compare_add")
        public static final int COMPARE_ADD = 48;

        @CSymbol("wr.atomic.swap")
        public static final int SWAP = 56;

        @CSymbol("wr.atomic.rkey")
        public static final int ATOMIC_RKEY = 64;

        @CSymbol("wr.ud.ah")
        public static final int AH = 40;

        @CSymbol("wr.ud.remote_qpn")
        public static final int REMOTE_QPN = 48;

        @CSymbol("wr.ud.remote_qkey")
        public static final int REMOTE_QKEY = 52;

        @CSymbol("bind_mw.mw")
        public static final int BIND_MW = 80;

        @CSymbol("bind_mw.rkey")
        public static final int BIND_RKEY = 88;

        @CSymbol("bind_mw.bind_info.mr")
        public static final int BIND_MR = 96;

        @CSymbol("bind_mw.bind_info.addr")
        public static final int BIND_ADDR = 104;

        @CSymbol("bind_mw.bind_info.length")
        public static final int BIND_LENGTH = 112;

        @CSymbol("bind_mw.bind_info.mw_access_flags")
        public static final int BIND_ACCESS = 120;

        private SendWr() {}
    }

    @CSymbol("struct ibv_recv_wr")
    static final class RecvWr {
        static final int WR_ID = 0;
        static final int NEXT = 8;
        static final int SG_LIST = 16;
        static final int NUM_SGE = 24;

        private RecvWr() {}
    }

    @CSymbol("struct ibv_wc")
    public static final class Wc {
        public static final int SIZE = 48;
        public static final int WR_ID = 0;
        public static final int STATUS = 8;
        public static final int OPCODE = 12;
        public static final int VENDOR_ERR = 16;
        public static final int BYTE_LEN = 20;
        public static final int IMM_DATA = 24;

        /** The code reads this member as {@link #IMM_DATA}. The constant lets the test check that the two overlap. */
        static final int INVALIDATED_RKEY = IMM_DATA;

        public static final int QP_NUM = 28;
        public static final int SRC_QP = 32;
        public static final int WC_FLAGS = 36;
        public static final int SLID = 42;

        private Wc() {}
    }

    @CSymbol("struct ibv_async_event")
    public static final class AsyncEvent {
        public static final int SIZE = 16;
        public static final int ELEMENT = 0;
        public static final int EVENT_TYPE = 8;

        private AsyncEvent() {}
    }
}
