package org.jdapl.internal.scif.queue;

import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jspecify.annotations.Nullable;

/** A queue pair that peers can send channels to. */
public interface ScifQueuePair extends QueuePair {
    /** With the device's monitor: takes a channel that a peer has made. The file is null if it could not be received. */
    void channelOffered(PeerSocket peerSocket, ControlMessage offer, @Nullable FileDescriptor file);
}
