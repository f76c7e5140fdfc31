package org.jdapl.internal.scif;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.cm.wire.UdSocket;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.scif.shm.SharedChannel;

/** An open device, whose tasks the test runs. */
final class Node implements Device.Listener, Scheduler {
    final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    final Settings settings;
    final Device device;
    final List<CmSocket> sockets = new ArrayList<>();
    volatile String lossReason = "";

    Node() {
        this(Map.of());
    }

    Node(Map<String, String> environment) {
        settings = Settings.of(environment);
        device =
                new ScifDriver().open("scif0", 1, new DeviceContext(settings, Log.QUIET, this, this::holdsControlLock));
    }

    CmSocket socket(int key) {
        return socket(key, SharedChannel.MTU);
    }

    CmSocket socket(int key, int maxMessage) {
        CmContext context = new CmContext(null, device, this, settings, Log.QUIET);
        sockets.add(new UdSocket(context, key, maxMessage, 8, heard::add));
        return sockets.get(sockets.size() - 1);
    }

    void runTask() throws InterruptedException {
        Objects.requireNonNull(tasks.poll(30, TimeUnit.SECONDS), "nothing came").run();
    }

    Object next() throws InterruptedException {
        while (heard.isEmpty()) {
            runTask();
        }
        return heard.remove();
    }

    void close() {
        sockets.forEach(CmSocket::close);
        sockets.clear();
        device.close();
    }

    @Override
    public void peerLost(FabricAddress peer, String reason) {
        lossReason = reason;
        execute(() -> heard.add(peer));
    }

    @Override
    public void failed(EventType type, String reason) {
        execute(() -> heard.add(reason));
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public boolean holdsControlLock() {
        return true;
    }

    @Override
    public Timer schedule(long nanos, Runnable task) {
        throw new UnsupportedOperationException("a socket has no timers");
    }
}
