package org.jdapl.internal.common.core;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;

/** An endpoint: two work queues, the queue pair that serves them, and a connection. */
final class ReliableEndpoint extends Resource implements Endpoint {
    final Zone zone;
    final EndpointQueue requests;
    final EndpointQueue receives;
    final EndpointConnection connection;
    final QueuePair pair;

    private final EndpointOptions options;
    private final RequestWriter writer;

    ReliableEndpoint(
            Zone zone,
            EndpointOptions options,
            Dispatcher requestEvents,
            Dispatcher receiveEvents,
            Dispatcher connectionEvents) {
        super(Kind.ENDPOINT, zone.control);
        this.zone = zone;
        this.options = options;
        writer = new RequestWriter(zone, options.maxSegments());
        requests = new EndpointQueue(this, writer, requestEvents, options.requestDepth(), options.maxSegments(), false);
        receives = new EndpointQueue(this, writer, receiveEvents, options.receiveDepth(), options.maxSegments(), true);
        connection = new EndpointConnection(this, zone.adapter, connectionEvents);
        pair = zone.domain.createQueuePair(
                new QueuePairSpec(QueuePairSpec.Type.RELIABLE, requests, receives, 0, connection));
    }

    @Override
    public ProtectionZone zone() {
        return zone;
    }

    @Override
    public EndpointOptions options() {
        return options;
    }

    @Override
    public EndpointState state() {
        return connection.state();
    }

    @Override
    public Optional<IaAddress> remoteAddress() {
        return connection.remoteAddress();
    }

    @Override
    public void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData) {
        synchronized (control) {
            requireOpen();
            connection.connect(Objects.requireNonNull(address, "address"), qualifier, timeout, privateData);
        }
    }

    @Override
    public void disconnect() {
        synchronized (control) {
            requireOpen();
            connection.disconnect();
        }
    }

    @Override
    public void disconnectGracefully(Duration timeout) {
        synchronized (control) {
            requireOpen();
            connection.disconnectGracefully(Checks.nanos(timeout));
        }
    }

    @Override
    public boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        return receives.post(Operation.RECEIVE, region, offset, length, null, 0, cookie, CompletionFlags.DEFAULT);
    }

    @Override
    public boolean tryPostReceive(SegmentList segments, long cookie) {
        return receives.post(Operation.RECEIVE, segments, null, 0, 0, cookie, CompletionFlags.DEFAULT);
    }

    @Override
    public boolean tryPostSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        return requests.post(Operation.SEND, region, offset, length, null, 0, cookie, flags);
    }

    @Override
    public boolean tryPostSend(SegmentList segments, long cookie, CompletionFlags flags) {
        return requests.post(Operation.SEND, segments, null, 0, 0, cookie, flags);
    }

    @Override
    public boolean tryPostRdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags) {
        return requests.post(Operation.RDMA_WRITE, region, offset, length, target, targetOffset, cookie, flags);
    }

    @Override
    public boolean tryPostRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        return requests.post(Operation.RDMA_WRITE, segments, target, targetOffset, 0, cookie, flags);
    }

    @Override
    public boolean tryPostRdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        return requests.post(
                Operation.RDMA_WRITE_WITH_IMMEDIATE, segments, target, targetOffset, immediateData, cookie, flags);
    }

    @Override
    public boolean tryPostRdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags) {
        return requests.post(Operation.RDMA_READ, region, offset, length, source, sourceOffset, cookie, flags);
    }

    @Override
    public boolean tryPostRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        return requests.post(Operation.RDMA_READ, segments, source, sourceOffset, 0, cookie, flags);
    }

    @Override
    public boolean tryPostFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags) {
        return requests.postAtomic(
                Operation.FETCH_AND_ADD, result, resultOffset, target, targetOffset, addend, 0, cookie, flags);
    }

    @Override
    public boolean tryPostCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags) {
        return requests.postAtomic(
                Operation.COMPARE_AND_SWAP,
                result,
                resultOffset,
                target,
                targetOffset,
                expected,
                replacement,
                cookie,
                flags);
    }

    @Override
    public RequestBatch createBatch() {
        requireOpen();
        return new Batch(requests, writer);
    }

    @Override
    void release() {
        connection.close();
        requests.flush(EndpointQueue.Mode.CLOSED);
        receives.flush(EndpointQueue.Mode.CLOSED);
        pair.close();
    }
}
