/**
 * The module that an application requires in order to use jdapl. It gives access to channels, messaging, the DAT API
 * and the registry. jdapl's other jars are automatic modules, which cannot declare dependencies, so this module
 * declares the dependencies for them.
 */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module org.jdapl {
    requires transitive org.jdapl.channel;
    requires transitive org.jdapl.dat;
    requires transitive org.jdapl.messaging;
    requires transitive org.jdapl.registry;
    requires java.logging;
    requires static java.management;
    requires jdk.unsupported;
    requires org.apache.commons.configuration2;
    requires org.objectweb.asm.commons;
    requires org.objectweb.asm.util;
}
