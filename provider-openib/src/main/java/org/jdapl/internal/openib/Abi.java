package org.jdapl.internal.openib;

/**
 * The constants, sizes and offsets of libibverbs that we rely on. But for two, they are the same on x86-64 and aarch64. A test checks
 * each one against the system's headers, by its name and its {@link C} annotation.
 */
final class Abi {
    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    static final int IBV_ACCESS_MW_BIND = 16;
    static final int IBV_ACCESS_ON_DEMAND = 64;
    static final int IBV_ODP_SUPPORT = 1;
    static final int IBV_ODP_SUPPORT_IMPLICIT = 2;
    static final int IBV_ODP_SUPPORT_SEND = 1;
    static final int IBV_ODP_SUPPORT_RECV = 2;
    static final int IBV_ODP_SUPPORT_WRITE = 4;
    static final int IBV_ODP_SUPPORT_READ = 8;
    static final int IBV_ADVISE_MR_ADVICE_PREFETCH = 0;
    static final int IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE = 1;
    static final int IBV_MW_TYPE_2 = 2;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 1 << 23;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;

    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_LINK_LAYER_ETHERNET = 2;
    static final int IBV_MTU_256 = 1;

    static final int IBV_QPT_RC = 2;
    static final int IBV_QPT_UD = 4;
    static final int IBV_QPS_RESET = 0;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QPS_ERR = 6;

    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_ACCESS_FLAGS = 8;
    static final int IBV_QP_PKEY_INDEX = 16;
    static final int IBV_QP_PORT = 32;
    static final int IBV_QP_QKEY = 64;
    static final int IBV_QP_AV = 128;
    static final int IBV_QP_PATH_MTU = 256;
    static final int IBV_QP_TIMEOUT = 512;
    static final int IBV_QP_RETRY_CNT = 1024;
    static final int IBV_QP_RNR_RETRY = 2048;
    static final int IBV_QP_RQ_PSN = 4096;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
    static final int IBV_QP_MIN_RNR_TIMER = 32768;
    static final int IBV_QP_SQ_PSN = 65536;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
    static final int IBV_QP_DEST_QPN = 1048576;

    static final int IBV_WR_RDMA_WRITE = 0;
    static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    static final int IBV_WR_SEND = 2;
    static final int IBV_WR_RDMA_READ = 4;
    static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    static final int IBV_WR_LOCAL_INV = 7;
    static final int IBV_WR_BIND_MW = 8;
    static final int IBV_WR_SEND_WITH_INV = 9;
    static final int IBV_ATOMIC_NONE = 0;
    static final int IBV_SEND_FENCE = 1;
    static final int IBV_SEND_SIGNALED = 2;
    static final int IBV_SEND_SOLICITED = 4;
    static final int IBV_SEND_INLINE = 8;

    static final int IBV_WC_SUCCESS = 0;
    static final int IBV_WC_LOC_LEN_ERR = 1;
    static final int IBV_WC_LOC_QP_OP_ERR = 2;
    static final int IBV_WC_LOC_PROT_ERR = 4;
    static final int IBV_WC_WR_FLUSH_ERR = 5;

    static final int IBV_WC_BAD_RESP_ERR = 7;
    static final int IBV_WC_LOC_ACCESS_ERR = 8;
    static final int IBV_WC_REM_INV_REQ_ERR = 9;
    static final int IBV_WC_REM_ACCESS_ERR = 10;
    static final int IBV_WC_REM_OP_ERR = 11;
    static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
    static final int IBV_WC_LOC_RDD_VIOL_ERR = 14;
    static final int IBV_WC_REM_INV_RD_REQ_ERR = 15;
    static final int IBV_WC_REM_ABORT_ERR = 16;
    static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    static final int IBV_WC_GRH = 1;
    static final int IBV_WC_IP_CSUM_OK = 4;
    static final int IBV_WC_WITH_INV = 8;

    static final int IBV_EVENT_CQ_ERR = 0;
    static final int IBV_EVENT_QP_FATAL = 1;
    static final int IBV_EVENT_QP_REQ_ERR = 2;
    static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ACTIVE = 9;
    static final int IBV_EVENT_PORT_ERR = 10;
    static final int IBV_EVENT_LID_CHANGE = 11;
    static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    static final int IBV_EVENT_GID_CHANGE = 18;

    private Abi() {}

    @C("struct ibv_context")
    static final class Context {
        @C("ops.alloc_mw")
        static final int ALLOC_MW = 64;

        @C("ops.dealloc_mw")
        static final int DEALLOC_MW = 80;

        @C("ops.poll_cq")
        static final int POLL_CQ = 96;

        @C("ops.req_notify_cq")
        static final int REQ_NOTIFY_CQ = 104;

        @C("ops.post_srq_recv")
        static final int POST_SRQ_RECV = 168;

        @C("ops.post_send")
        static final int POST_SEND = 208;

        @C("ops.post_recv")
        static final int POST_RECV = 216;

        static final int ASYNC_FD = 268;

        private Context() {}
    }

    /** It grows at its front, so only the distances to its last member stay the same. */
    static final class ExtendedContext {
        // These two are 8 more on aarch64, whose mutex is longer.

        @C("offsetof(struct ibv_context, abi_compat) - 8 * ARM")
        static final int ABI_COMPAT = 320;

        @C("sizeof(struct ibv_context) - 8 * ARM")
        static final int PLAIN_SIZE = 328;

        @C("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, sz)")
        static final int SZ = 8;

        @C("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, query_device_ex)")
        static final int QUERY_DEVICE_EX = 104;

        @C("offsetof(struct verbs_context, context) - offsetof(struct verbs_context, advise_mr)")
        static final int ADVISE_MR = 312;

        private ExtendedContext() {}
    }

    @C("struct ibv_device_attr_ex")
    static final class DeviceAttrEx {
        @C("odp_caps.general_caps")
        static final int ODP_GENERAL = 240;

        @C("odp_caps.per_transport_caps.rc_odp_caps")
        static final int ODP_RELIABLE = 248;

        @C("odp_caps.per_transport_caps.ud_odp_caps")
        static final int ODP_DATAGRAM = 256;

        /** The first member that we have no use for. */
        @C("completion_timestamp_mask")
        static final int AFTER_ODP = 264;

        private DeviceAttrEx() {}
    }

    @C("struct ibv_device_attr")
    static final class DeviceAttr {
        static final int SIZE = 232;
        static final int FW_VER = 0;
        static final int NODE_GUID = 64;
        static final int MAX_MR_SIZE = 80;
        static final int VENDOR_ID = 96;
        static final int VENDOR_PART_ID = 100;
        static final int HW_VER = 104;
        static final int MAX_QP = 108;
        static final int MAX_QP_WR = 112;
        static final int DEVICE_CAP_FLAGS = 116;
        static final int MAX_SGE = 120;
        static final int MAX_CQ = 128;
        static final int MAX_CQE = 132;
        static final int MAX_MR = 136;
        static final int MAX_PD = 140;
        static final int MAX_QP_RD_ATOM = 144;
        static final int MAX_QP_INIT_RD_ATOM = 156;
        static final int ATOMIC_CAP = 164;
        static final int MAX_MW = 176;
        static final int MAX_SRQ = 212;
        static final int MAX_SRQ_WR = 216;
        static final int MAX_SRQ_SGE = 220;
        static final int LOCAL_CA_ACK_DELAY = 226;
        static final int PHYS_PORT_CNT = 227;

        private DeviceAttr() {}
    }

    @C("struct ibv_port_attr")
    static final class PortAttr {
        static final int SIZE = 52;
        static final int STATE = 0;
        static final int ACTIVE_MTU = 8;
        static final int GID_TBL_LEN = 12;
        static final int MAX_MSG_SZ = 20;
        static final int PKEY_TBL_LEN = 32;
        static final int LID = 34;
        static final int LINK_LAYER = 46;

        private PortAttr() {}
    }

    @C("struct ibv_mr")
    static final class Mr {
        static final int LKEY = 36;
        static final int RKEY = 40;

        private Mr() {}
    }

    @C("struct ibv_mw")
    static final class Mw {
        static final int RKEY = 16;

        private Mw() {}
    }

    @C("struct ibv_srq_init_attr")
    static final class SrqInitAttr {
        static final int SIZE = 24;

        @C("attr.max_wr")
        static final int MAX_WR = 8;

        @C("attr.max_sge")
        static final int MAX_SGE = 12;

        private SrqInitAttr() {}
    }

    @C("struct ibv_comp_channel")
    static final class CompChannel {
        static final int FD = 8;

        private CompChannel() {}
    }

    @C("struct ibv_qp")
    static final class Qp {
        static final int QP_NUM = 52;

        private Qp() {}
    }

    @C("struct ibv_qp_init_attr")
    static final class QpInitAttr {
        static final int SIZE = 64;
        static final int SEND_CQ = 8;
        static final int RECV_CQ = 16;
        static final int SRQ = 24;

        @C("cap.max_send_wr")
        static final int MAX_SEND_WR = 32;

        @C("cap.max_recv_wr")
        static final int MAX_RECV_WR = 36;

        @C("cap.max_send_sge")
        static final int MAX_SEND_SGE = 40;

        @C("cap.max_recv_sge")
        static final int MAX_RECV_SGE = 44;

        @C("cap.max_inline_data")
        static final int MAX_INLINE_DATA = 48;

        static final int QP_TYPE = 52;

        private QpInitAttr() {}
    }

    @C("struct ibv_qp_attr")
    static final class QpAttr {
        static final int SIZE = 144;
        static final int QP_STATE = 0;
        static final int PATH_MTU = 8;
        static final int QKEY = 16;
        static final int RQ_PSN = 20;
        static final int SQ_PSN = 24;
        static final int DEST_QP_NUM = 28;
        static final int QP_ACCESS_FLAGS = 32;
        static final int AH_ATTR = 56;
        static final int PKEY_INDEX = 120;
        static final int MAX_RD_ATOMIC = 126;
        static final int MAX_DEST_RD_ATOMIC = 127;
        static final int MIN_RNR_TIMER = 128;
        static final int PORT_NUM = 129;
        static final int TIMEOUT = 130;
        static final int RETRY_CNT = 131;
        static final int RNR_RETRY = 132;

        private QpAttr() {}
    }

    @C("struct ibv_ah_attr")
    static final class AhAttr {
        static final int SIZE = 32;

        @C("grh.dgid")
        static final int DGID = 0;

        @C("grh.sgid_index")
        static final int SGID_INDEX = 20;

        @C("grh.hop_limit")
        static final int HOP_LIMIT = 21;

        @C("grh.traffic_class")
        static final int TRAFFIC_CLASS = 22;

        static final int DLID = 24;
        static final int SL = 26;
        static final int IS_GLOBAL = 29;
        static final int PORT_NUM = 30;

        private AhAttr() {}
    }

    @C("struct ibv_sge")
    static final class Sge {
        static final int SIZE = 16;
        static final int ADDR = 0;
        static final int LENGTH = 8;
        static final int LKEY = 12;

        private Sge() {}
    }

    @C("struct ibv_send_wr")
    static final class SendWr {
        static final int SIZE = 128;
        static final int WR_ID = 0;
        static final int NEXT = 8;
        static final int SG_LIST = 16;
        static final int NUM_SGE = 24;
        static final int OPCODE = 28;
        static final int SEND_FLAGS = 32;
        static final int IMM_DATA = 36;
        static final int INVALIDATE_RKEY = 36;

        @C("wr.rdma.remote_addr")
        static final int REMOTE_ADDR = 40;

        @C("wr.rdma.rkey")
        static final int RKEY = 48;

        @C("wr.atomic.remote_addr")
        static final int ATOMIC_ADDR = 40;

        @C("wr.atomic.compare_add")
        static final int COMPARE_ADD = 48;

        @C("wr.atomic.swap")
        static final int SWAP = 56;

        @C("wr.atomic.rkey")
        static final int ATOMIC_RKEY = 64;

        @C("wr.ud.ah")
        static final int AH = 40;

        @C("wr.ud.remote_qpn")
        static final int REMOTE_QPN = 48;

        @C("wr.ud.remote_qkey")
        static final int REMOTE_QKEY = 52;

        @C("bind_mw.mw")
        static final int BIND_MW = 80;

        @C("bind_mw.rkey")
        static final int BIND_RKEY = 88;

        @C("bind_mw.bind_info.mr")
        static final int BIND_MR = 96;

        @C("bind_mw.bind_info.addr")
        static final int BIND_ADDR = 104;

        @C("bind_mw.bind_info.length")
        static final int BIND_LENGTH = 112;

        @C("bind_mw.bind_info.mw_access_flags")
        static final int BIND_ACCESS = 120;

        private SendWr() {}
    }

    @C("struct ibv_recv_wr")
    static final class RecvWr {
        static final int WR_ID = 0;
        static final int NEXT = 8;
        static final int SG_LIST = 16;
        static final int NUM_SGE = 24;

        private RecvWr() {}
    }

    @C("struct ibv_wc")
    static final class Wc {
        static final int SIZE = 48;
        static final int WR_ID = 0;
        static final int STATUS = 8;
        static final int OPCODE = 12;
        static final int BYTE_LEN = 20;
        static final int IMM_DATA = 24;

        /** Read as {@link #IMM_DATA}. It is here so that the test shows the two to share a place. */
        static final int INVALIDATED_RKEY = IMM_DATA;

        static final int QP_NUM = 28;
        static final int SRC_QP = 32;
        static final int WC_FLAGS = 36;
        static final int SLID = 42;

        private Wc() {}
    }

    @C("struct ibv_async_event")
    static final class AsyncEvent {
        static final int SIZE = 16;
        static final int ELEMENT = 0;
        static final int EVENT_TYPE = 8;

        private AsyncEvent() {}
    }
}
