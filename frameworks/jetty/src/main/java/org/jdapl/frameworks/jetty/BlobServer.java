package org.jdapl.frameworks.jetty;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/**
 * {@code BlobServer http|https HOST} returns to a GET what the last PUT of its path sent. It serves on a free port until
 * its standard input ends. The key for TLS comes from the JDK's system properties.
 */
public final class BlobServer extends Handler.Abstract {
    private final Map<String, byte[]> blobs = new ConcurrentHashMap<>();

    private BlobServer() {}

    public static void main(String[] arguments) throws Exception {
        Server server = new Server();
        ServerConnector connector;
        if (arguments[0].equals("https")) {
            SslContextFactory.Server tls = new SslContextFactory.Server();
            tls.setSslContext(SSLContext.getDefault());
            connector = new ServerConnector(server, tls);
        } else {
            connector = new ServerConnector(server);
        }
        connector.setHost(arguments[1]);
        server.addConnector(connector);
        server.setHandler(new BlobServer());
        server.start();
        System.out.println("listening on port " + connector.getLocalPort());
        System.in.transferTo(OutputStream.nullOutputStream());
        server.stop();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        String path = request.getHttpURI().getPath();
        if (HttpMethod.PUT.is(request.getMethod())) {
            blobs.put(path, Content.Source.asInputStream(request).readAllBytes());
            callback.succeeded();
        } else {
            response.write(true, ByteBuffer.wrap(Objects.requireNonNull(blobs.get(path))), callback);
        }
        return true;
    }
}
