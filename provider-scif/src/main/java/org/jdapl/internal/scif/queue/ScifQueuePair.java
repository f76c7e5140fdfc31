package org.jdapl.internal.scif.queue;

import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.scif.control.PeerSocket;

/** A queue pair to which peers can send channels. */
interface ScifQueuePair extends QueuePair, PeerSocket.ChannelHandler {}
