package org.jdapl.internal.nio.socket;

import java.lang.reflect.Constructor;
import java.nio.channels.spi.SelectorProvider;

/** Reaches the JDK's own provider, which is not exported, and which the system property has displaced. */
final class JdkProvider {
    private JdkProvider() {}

    /** The factory that serialization libraries use may call any constructor, with no flag and no warning. */
    static SelectorProvider create() {
        try {
            Class<?> provider = Class.forName("sun.nio.ch.EPollSelectorProvider");
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            Constructor<?> constructor =
                    (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                            .invoke(
                                    factory.getMethod("getReflectionFactory").invoke(null),
                                    provider,
                                    provider.getDeclaredConstructor());
            return (SelectorProvider) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new UnsupportedOperationException(
                    "jdapl's selector provider needs Linux, and the module jdk.unsupported: " + e, e);
        }
    }
}
