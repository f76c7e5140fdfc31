package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.util.List;

/** A Jetty server, and the JDK's HttpClient in another JVM. */
final class Jetty {
    private static final int BLOBS = 1000;
    private static final String PACKAGE = "org.jdapl.frameworks.jetty.";
    private static final String KEY_STORE = "keys.p12";
    private static final String PASSWORD = "for-one-test";

    private Jetty() {}

    /** Returns the bytes of payload. */
    static long checkHttp(Jvms jvms) throws IOException, InterruptedException {
        return check(jvms, "http", List.of());
    }

    /** Returns the bytes of payload. */
    static long checkHttps(Jvms jvms) throws IOException, InterruptedException {
        jvms.prepare(
                "keytool",
                "keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + Jvms.HOST,
                "-ext",
                "SAN=ip:" + Jvms.HOST,
                "-keystore",
                KEY_STORE,
                "-storepass",
                PASSWORD);
        return check(
                jvms,
                "https",
                List.of(
                        "-Djavax.net.ssl.keyStore=" + KEY_STORE,
                        "-Djavax.net.ssl.keyStorePassword=" + PASSWORD,
                        "-Djavax.net.ssl.trustStore=" + KEY_STORE,
                        "-Djavax.net.ssl.trustStorePassword=" + PASSWORD));
    }

    private static long check(Jvms jvms, String scheme, List<String> flags) throws IOException, InterruptedException {
        Child server = jvms.start("server", "jetty", flags, PACKAGE + "BlobServer", scheme, Jvms.HOST);
        String uri = scheme + "://" + Jvms.HOST + ":" + server.await("listening on port");
        Child client = jvms.start("client", "jetty", flags, PACKAGE + "BlobClient", uri, "" + BLOBS);
        long payload = Long.parseLong(client.await("done"));
        client.finish();
        server.finish();
        return payload;
    }
}
