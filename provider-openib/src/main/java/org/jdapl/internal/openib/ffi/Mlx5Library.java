package org.jdapl.internal.openib.ffi;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.CFunction;

/** The direct verbs of mlx5, for one open card. Only they can create a QP without scatter-to-CQE. */
public final class Mlx5Library {
    public static final String FILE = "libmlx5.so.1";

    /** Each struct grows with the releases, and the library may copy all of it. So each gets far more than it needs. */
    private static final int STRUCT_BYTES = 512;

    private final long context;
    private final CFunction createQp;

    private Mlx5Library(long context, CFunction createQp) {
        this.context = context;
        this.createQp = createQp;
    }

    public static boolean isInstalled() {
        return isSupported().isPresent();
    }

    /** Returns nothing if the card of an {@code ibv_context} has another driver, or the library is not installed. */
    public static Optional<Mlx5Library> of(long context) {
        long device = RawMemory.getLong(context + VerbsAbi.Context.DEVICE);
        // C's bool sets only the lowest byte of the result.
        return isSupported()
                .filter(function -> (byte) function.call(device, 0, 0, 0, 0, 0) != 0)
                .flatMap(unused -> CFunction.find(FILE, "mlx5dv_create_qp"))
                .map(createQp -> new Mlx5Library(context, createQp));
    }

    /** Does what {@code ibv_create_qp} does with an {@code ibv_qp_init_attr}. */
    long createQpWithoutScatter(long pd, byte[] initAttributes) {
        ByteBuffer structs = RawMemory.allocateDirect(2 * STRUCT_BYTES).order(ByteOrder.nativeOrder());
        try {
            structs.put(0, initAttributes)
                    .putInt(VerbsAbi.QpInitAttrEx.COMP_MASK, VerbsAbi.IBV_QP_INIT_ATTR_PD)
                    .putLong(VerbsAbi.QpInitAttrEx.PD, pd)
                    .putLong(
                            STRUCT_BYTES + VerbsAbi.Mlx5QpInitAttr.COMP_MASK,
                            VerbsAbi.MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS)
                    .putInt(
                            STRUCT_BYTES + VerbsAbi.Mlx5QpInitAttr.CREATE_FLAGS,
                            VerbsAbi.MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE);
            long address = RawMemory.addressOf(structs);
            long qp = createQp.call(context, address, address + STRUCT_BYTES, 0, 0, 0);
            structs.get(0, initAttributes, 0, VerbsAbi.QpInitAttrEx.COMP_MASK);
            return qp;
        } finally {
            Reference.reachabilityFence(structs);
        }
    }

    private static Optional<CFunction> isSupported() {
        return CFunction.find(FILE, "mlx5dv_is_supported");
    }
}
