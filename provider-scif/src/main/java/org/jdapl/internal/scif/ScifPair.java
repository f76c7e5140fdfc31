package org.jdapl.internal.scif;

import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.Descriptor;
import org.jspecify.annotations.Nullable;

/** A queue pair that peers can send channels to. */
interface ScifPair extends QueuePair {
    /** With the device's monitor: takes a channel that a peer has made. The file is null if it could not be received. */
    void channelOffered(Link link, LinkMessage offer, @Nullable Descriptor file);
}
