/**
 * All of jdapl. The other jars are automatic modules, which cannot declare dependencies, so this module declares them.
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
