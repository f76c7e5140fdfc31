package org.jdapl.internal.openib.cma;

import org.jspecify.annotations.Nullable;

/**
 * A copy of an {@code rdma_cm_event}.
 *
 * @param status a negative errno, or InfiniBand's reason for a reject
 * @param requestId the new id, in a connection request
 * @param description the type and the status, for messages
 */
record CmaEvent(
        int type,
        int status,
        CmaConnParams params,
        @Nullable CmaId requestId,
        String description) {}
