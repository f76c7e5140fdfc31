package org.jdapl.internal.common.device.work;

import java.util.Objects;
import org.jdapl.dat.Privilege;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a bind or an unbind of a memory window. The key is the request's remote key. A binding is reused,
 * like its {@link WorkRequest}.
 */
public final class WindowBinding {
    private @Nullable DeviceWindow window;
    private @Nullable Registration memory;
    private long length;
    private int privileges;

    WindowBinding() {}

    /** Returns the bit that stands for a privilege. */
    @SuppressWarnings("EnumOrdinal")
    public static int bitOf(Privilege privilege) {
        return 1 << privilege.ordinal();
    }

    /** Describes a bind, whose range starts at the request's remote address. */
    public void set(DeviceWindow window, Registration memory, long length, int privileges) {
        this.window = window;
        this.memory = memory;
        this.length = length;
        this.privileges = privileges;
    }

    /** Describes an unbind. Without a window, the request completes and does nothing else. */
    public void set(@Nullable DeviceWindow window) {
        this.window = window;
        memory = null;
    }

    public @Nullable DeviceWindow window() {
        return window;
    }

    public Registration memory() {
        return Objects.requireNonNull(memory);
    }

    public long length() {
        return length;
    }

    public boolean grants(Privilege privilege) {
        return (privileges & bitOf(privilege)) != 0;
    }
}
