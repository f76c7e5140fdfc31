package org.jdapl.frameworks.grpc;

import io.grpc.ManagedChannel;
import io.grpc.ServerBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.net.InetSocketAddress;
import java.util.Locale;

/** The two builds of gRPC's transport. Both are on the class path, so a program names the one that it wants. */
enum Transport {
    PLAIN,
    SHADED;

    /** Returns the transport that an optional argument names. */
    static Transport of(String[] arguments, int index) {
        return index < arguments.length ? valueOf(arguments[index].toUpperCase(Locale.ROOT)) : PLAIN;
    }

    ServerBuilder<?> server(String host, String port) {
        InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(port));
        return switch (this) {
            case PLAIN -> NettyServerBuilder.forAddress(address);
            case SHADED -> io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder.forAddress(address);
        };
    }

    ManagedChannel connect(String host, String port) {
        InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(port));
        return switch (this) {
            case PLAIN -> NettyChannelBuilder.forAddress(address).usePlaintext().build();
            case SHADED ->
                io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder.forAddress(address)
                        .usePlaintext()
                        .build();
        };
    }
}
