package org.jdapl.internal.openib.ffi;

/** The constants, sizes and offsets of librdmacm that we rely on, named and tested as those of {@link VerbsAbi} are. */
public final class RdmacmAbi {
    public static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    public static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    public static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    public static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    public static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    public static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    public static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    public static final int RDMA_CM_EVENT_REJECTED = 8;
    public static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    public static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    public static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;
    public static final int RDMA_CM_EVENT_ADDR_CHANGE = 14;
    public static final int RDMA_CM_EVENT_TIMEWAIT_EXIT = 15;

    static final int RDMA_PS_TCP = 0x106;
    public static final int RDMA_OPTION_ID = 0;
    public static final int RDMA_OPTION_ID_TOS = 0;
    public static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;

    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    public static final int EBUSY = 16;
    public static final int ENOTCONN = 107;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ETIMEDOUT = 110;

    private RdmacmAbi() {}

    @CSymbol("struct rdma_event_channel")
    public static final class Channel {
        public static final int FD = 0;

        private Channel() {}
    }

    @CSymbol("struct rdma_cm_id")
    public static final class Id {
        public static final int VERBS = 0;

        @CSymbol("route.addr.dst_addr")
        public static final int DST_ADDR = 160;

        public static final int PORT_NUM = 348;

        private Id() {}
    }

    @CSymbol("struct rdma_cm_event")
    public static final class CmEvent {
        public static final int ID = 0;
        public static final int LISTEN_ID = 8;
        public static final int EVENT = 16;
        public static final int STATUS = 20;

        @CSymbol("param.conn")
        public static final int CONN = 24;

        private CmEvent() {}
    }

    @CSymbol("struct rdma_conn_param")
    public static final class ConnParam {
        public static final int SIZE = 24;
        public static final int PRIVATE_DATA = 0;
        public static final int PRIVATE_DATA_LEN = 8;
        public static final int RESPONDER_RESOURCES = 9;
        public static final int INITIATOR_DEPTH = 10;
        public static final int FLOW_CONTROL = 11;
        public static final int RETRY_COUNT = 12;
        public static final int RNR_RETRY_COUNT = 13;
        public static final int QP_NUM = 16;

        private ConnParam() {}
    }

    @CSymbol("struct sockaddr_in")
    static final class SockaddrIn {
        static final int SIZE = 16;
        static final int SIN_FAMILY = 0;
        static final int SIN_PORT = 2;
        static final int SIN_ADDR = 4;

        private SockaddrIn() {}
    }

    @CSymbol("struct sockaddr_in6")
    static final class SockaddrIn6 {
        static final int SIZE = 28;
        static final int SIN6_FAMILY = 0;
        static final int SIN6_PORT = 2;
        static final int SIN6_ADDR = 8;
        static final int SIN6_SCOPE_ID = 24;

        private SockaddrIn6() {}
    }
}
