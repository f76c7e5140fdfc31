package org.jdapl.internal.openib;

/** The constants, sizes and offsets of librdmacm that we rely on, named and tested as those of {@link Abi} are. */
final class CmaAbi {
    static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    static final int RDMA_CM_EVENT_REJECTED = 8;
    static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

    static final int RDMA_PS_TCP = 0x106;
    static final int RDMA_OPTION_ID = 0;
    static final int RDMA_OPTION_ID_TOS = 0;
    static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;

    static final int AF_INET = 2;
    static final int EBUSY = 16;
    static final int EADDRNOTAVAIL = 99;
    static final int ETIMEDOUT = 110;

    private CmaAbi() {}

    @C("struct rdma_event_channel")
    static final class Channel {
        static final int FD = 0;

        private Channel() {}
    }

    @C("struct rdma_cm_id")
    static final class Id {
        static final int VERBS = 0;

        @C("route.addr.dst_addr")
        static final int DST_ADDR = 160;

        static final int PORT_NUM = 348;

        private Id() {}
    }

    @C("struct ibv_context")
    static final class Context {
        static final int DEVICE = 0;

        private Context() {}
    }

    @C("struct rdma_cm_event")
    static final class CmEvent {
        static final int ID = 0;
        static final int LISTEN_ID = 8;
        static final int EVENT = 16;
        static final int STATUS = 20;

        @C("param.conn")
        static final int CONN = 24;

        private CmEvent() {}
    }

    @C("struct rdma_conn_param")
    static final class ConnParam {
        static final int SIZE = 24;
        static final int PRIVATE_DATA = 0;
        static final int PRIVATE_DATA_LEN = 8;
        static final int RESPONDER_RESOURCES = 9;
        static final int INITIATOR_DEPTH = 10;
        static final int FLOW_CONTROL = 11;
        static final int RETRY_COUNT = 12;
        static final int RNR_RETRY_COUNT = 13;
        static final int QP_NUM = 16;

        private ConnParam() {}
    }

    @C("struct sockaddr_in")
    static final class SockaddrIn {
        static final int SIZE = 16;
        static final int SIN_FAMILY = 0;
        static final int SIN_PORT = 2;
        static final int SIN_ADDR = 4;

        private SockaddrIn() {}
    }
}
