package org.jdapl.internal.openib.ffi;

import jnr.ffi.annotations.In;
import jnr.ffi.annotations.Out;

/**
 * The exported functions of libibverbs, under C's names. Structs are byte arrays laid out by {@link VerbsAbi}. A
 * function that returns a pointer sets errno; most that return an int return the error number. JNR implements this
 * interface.
 */
public interface LibIbverbs {
    long ibv_get_device_list(@Out int[] count);

    void ibv_free_device_list(long list);

    int ibv_fork_init();

    String ibv_get_device_name(long device);

    long ibv_open_device(long device);

    int ibv_close_device(long context);

    int ibv_query_device(long context, @Out byte[] attributes);

    int ibv_query_port(long context, int port, byte[] attributes);

    int ibv_query_gid(long context, int port, int index, @Out byte[] gid);

    /** Returns the number of entries, or a negative error number. The library has this function since release 32. */
    long _ibv_query_gid_table(long context, @Out byte[] entries, long maxEntries, int flags, long entrySize);

    int ibv_query_pkey(long context, int port, int index, @Out byte[] key);

    int ibv_get_async_event(long context, @Out byte[] event);

    void ibv_ack_async_event(@In byte[] event);

    String ibv_event_type_str(int type);

    long ibv_alloc_pd(long context);

    int ibv_dealloc_pd(long pd);

    long ibv_reg_mr(long pd, long address, long length, int access);

    int ibv_dereg_mr(long mr);

    long ibv_create_comp_channel(long context);

    int ibv_destroy_comp_channel(long channel);

    long ibv_create_cq(long context, int entries, long cqContext, long channel, int vector);

    int ibv_destroy_cq(long cq);

    int ibv_get_cq_event(long channel, long cqOut, long cqContextOut);

    void ibv_ack_cq_events(long cq, int count);

    long ibv_create_qp(long pd, byte[] initAttributes);

    int ibv_modify_qp(long qp, @In byte[] attributes, int mask);

    int ibv_query_qp(long qp, @Out byte[] attributes, int mask, @Out byte[] initAttributes);

    int ibv_destroy_qp(long qp);

    long ibv_create_srq(long pd, byte[] initAttributes);

    int ibv_destroy_srq(long srq);

    long ibv_create_ah(long pd, @In byte[] attributes);

    int ibv_destroy_ah(long ah);
}
