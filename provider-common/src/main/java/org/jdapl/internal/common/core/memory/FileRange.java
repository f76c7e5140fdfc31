package org.jdapl.internal.common.core.memory;

import org.jdapl.internal.common.buffer.Mapping;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file that has been mapped, and not yet registered.
 *
 * @param mapping starts at the page in which the range starts, and is null if the range is empty
 */
record FileRange(@Nullable Mapping mapping, long address, long length, boolean writable) {
    void unmap() {
        if (mapping != null) {
            mapping.unmap();
        }
    }
}
