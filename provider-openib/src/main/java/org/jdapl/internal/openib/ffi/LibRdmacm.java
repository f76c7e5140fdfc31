package org.jdapl.internal.openib.ffi;

import jnr.ffi.annotations.In;
import jnr.ffi.annotations.Out;

/**
 * The functions of librdmacm, under C's names. Structs are byte arrays laid out by {@link RdmacmAbi}. A function that
 * fails returns -1 or null, and sets errno. JNR implements this interface.
 */
public interface LibRdmacm {
    long rdma_create_event_channel();

    void rdma_destroy_event_channel(long channel);

    int rdma_get_cm_event(long channel, @Out long[] event);

    int rdma_ack_cm_event(long event);

    String rdma_event_str(int type);

    int rdma_create_id(long channel, @Out long[] id, long context, int portSpace);

    int rdma_destroy_id(long id);

    int rdma_set_option(long id, int level, int name, @In byte[] value, long length);

    int rdma_bind_addr(long id, @In byte[] address);

    int rdma_listen(long id, int backlog);

    int rdma_resolve_addr(long id, @In byte[] source, @In byte[] destination, int timeoutMillis);

    int rdma_resolve_route(long id, int timeoutMillis);

    int rdma_init_qp_attr(long id, byte[] attributes, @Out int[] mask);

    int rdma_connect(long id, @In byte[] parameters);

    int rdma_accept(long id, @In byte[] parameters);

    int rdma_reject(long id, @In byte[] privateData, byte length);

    int rdma_establish(long id);

    int rdma_disconnect(long id);
}
