package org.jdapl.internal.proxy.server.resource;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.proxy.server.dispatch.OutboundQueue;
import org.jdapl.internal.proxy.server.quota.ClientCounters;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;

/**
 * What the resources of one client share.
 *
 * @param limits the device's attributes, narrowed to what this client may use
 * @param lock the one queue lock, which guards all of the client's queues
 */
record ClientContext(
        Transport transport,
        DeviceAttributes limits,
        Scheduler scheduler,
        Executor workers,
        QueueLock lock,
        ResourceTable table,
        ForwardingAgent agent,
        ProxyDoorbellPage doorbells,
        OutboundQueue outbound,
        ClientCounters counters,
        Log log) {
    Device device() {
        return transport.device();
    }

    boolean holdsControlLock() {
        return scheduler.holdsControlLock();
    }

    /**
     * Returns a future that follows a step of the device, and whose callbacks run under the control lock. They run at
     * once if the step is done.
     */
    CompletableFuture<Void> afterwards(CompletableFuture<Void> step) {
        assert holdsControlLock();
        return step.isDone() ? step : step.whenCompleteAsync((done, error) -> {}, scheduler::execute);
    }

    void require(Capability capability) {
        if (!limits.capabilities().contains(capability)
                && !transport.cmAttributes().capabilities().contains(capability)) {
            throw RequestChecks.invalid("the adapter lacks the capability " + capability);
        }
    }

    /** Throws for an address that would make a client of the first release give up its proxy. */
    void requireReadable(IaAddress address) {
        if (LocalAddresses.isIpv6(address) && !outbound().isExtended()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    address + " is an IPv6 address, and the proxy's client runs a"
                            + " release of jdapl without IPv6; upgrade the client");
        }
    }
}
