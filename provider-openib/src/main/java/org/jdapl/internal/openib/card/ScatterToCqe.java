package org.jdapl.internal.openib.card;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.openib.ffi.Mlx5Library;
import org.jdapl.internal.openib.ffi.QpInitAttributes;

/**
 * Decides whether the RC QPs of one protection domain use mlx5's scatter-to-CQE. With it, the card puts a short message
 * into the completion, and the library copies it to the receive's address during the poll. That is faster, and would kill
 * the process if the receive were in device memory.
 *
 * <p>A QP cannot change this once it exists, and any QP of a domain may take any of its memory, also through an SRQ. So
 * the domain's first RC QP or its first device memory decides for all, and no post needs a check. The responses to reads
 * and atomics are scattered only on a QP that signals every request, which ours do not.
 */
public final class ScatterToCqe {
    private enum Choice {
        OPEN,
        ON,
        OFF
    }

    private final Optional<Mlx5Library> mlx5;
    private final AtomicReference<Choice> choice;

    /** @param mlx5 empty on any other card */
    public ScatterToCqe(Optional<Mlx5Library> mlx5, boolean allowed) {
        // With this variable the library turns it off by itself.
        this.mlx5 = "0".equals(System.getenv("MLX5_SCATTER_TO_CQE")) ? Optional.empty() : mlx5;
        choice = new AtomicReference<>(allowed && this.mlx5.isPresent() ? Choice.OPEN : Choice.OFF);
    }

    /**
     * Prepares the domain for device memory.
     *
     * @param receives whether that memory may be the target of a receive
     */
    public void turnOffForDeviceMemory(boolean receives) {
        if (decide(Choice.OFF) == Choice.ON && receives) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    "cannot register device memory with LOCAL_WRITE: an endpoint was"
                            + " already created in this protection zone with mlx5's scatter-to-CQE,"
                            + " which copies short messages with the CPU and so cannot write to device memory;"
                            + " register a zone's first device memory before you create its"
                            + " first endpoint, or set " + Setting.JDAPL_SCATTER_TO_CQE + "=0");
        }
    }

    /** Returns a new {@code ibv_qp} of the type RC, or 0 with {@code errno} set. */
    public long createReliable(QpInitAttributes attributes, long pd) {
        return decide(Choice.ON) == Choice.OFF && mlx5.isPresent()
                ? attributes.createWithoutScatter(pd, mlx5.get())
                : attributes.create(pd);
    }

    private Choice decide(Choice ifOpen) {
        return choice.updateAndGet(known -> known == Choice.OPEN ? ifOpen : known);
    }
}
