package org.jdapl.frameworks.netty.bench;

/** What a client and a server do. In an <i>exchange</i> the client sends a request, and reads the whole reply. */
enum Workload {
    ECHO(Reply.ECHO, Workload.REQUEST_BYTES, 1, 0, 0),
    PAUSED_ECHO(Reply.ECHO, Workload.REQUEST_BYTES, 1, 0, 3),
    BULK(Reply.BUFFERS, 16 << 20, 1, 0, 0),
    FILE(Reply.FILE_REGION, 16 << 20, 1, 0, 0),
    SHORT_1(Reply.ECHO, Workload.REQUEST_BYTES, 0, 1, 0),
    SHORT_30(Reply.ECHO, Workload.REQUEST_BYTES, 0, 30, 0),
    SHORT_100_KB(Reply.BUFFERS, 100_000, 0, 1, 0),
    MANY(Reply.ECHO, Workload.REQUEST_BYTES, 1000, 0, 0);

    static final int REQUEST_BYTES = 64;

    enum Reply {
        ECHO,
        BUFFERS,
        FILE_REGION
    }

    final Reply reply;
    final int replyBytes;
    /** The connections that stay open, and take the exchanges in turn. With none, the client makes short ones. */
    final int keptConnections;
    /** The exchanges of a short connection. */
    final int shortExchanges;
    /** The pause before each exchange. */
    final int pauseMillis;

    Workload(Reply reply, int replyBytes, int keptConnections, int shortExchanges, int pauseMillis) {
        this.reply = reply;
        this.replyBytes = replyBytes;
        this.keptConnections = keptConnections;
        this.shortExchanges = shortExchanges;
        this.pauseMillis = pauseMillis;
    }
}
