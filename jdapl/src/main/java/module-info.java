/** All of jdapl. Its other jars are automatic modules, which cannot say what they need, so this one does. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module org.jdapl {
    requires transitive org.jdapl.dat;
    requires transitive org.jdapl.messaging;
    requires transitive org.jdapl.registry;
    requires java.logging;
    requires java.management;
    requires jdk.unsupported;
    requires org.apache.commons.configuration2;
    requires org.apache.logging.log4j;
    requires org.objectweb.asm.commons;
    requires org.objectweb.asm.util;
}
