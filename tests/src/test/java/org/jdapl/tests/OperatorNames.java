package org.jdapl.tests;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Name;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;

/** The names that launch scripts, configuration files and monitoring rely on, as lines of the API baseline. */
final class OperatorNames {
    private static final Pattern PUBLIC_MODULE =
            Pattern.compile("<module\\.name>(org\\.jdapl(?!\\.internal|\\.tools)[\\w.]*)<");

    private OperatorNames() {}

    static Stream<String> all() throws IOException, JMException {
        // The class files are read and not loaded, since loading an event would start the recorder in this JVM.
        JavaClasses classes =
                new ClassFileImporter().importPackages("org.jdapl.internal.common.config", "org.jdapl.tools.proxy");
        return Stream.of(modules(), jmxAttributes(), flightFields(classes), proxyOptions(classes))
                .flatMap(each -> each);
    }

    private static Stream<String> modules() throws IOException {
        List<String> lines = new ArrayList<>();
        try (DirectoryStream<Path> modules =
                Files.newDirectoryStream(Path.of(".."), entry -> Files.exists(entry.resolve("pom.xml")))) {
            for (Path module : modules) {
                Matcher name = PUBLIC_MODULE.matcher(Files.readString(module.resolve("pom.xml")));
                if (name.find()) {
                    lines.add("module: " + name.group(1));
                }
            }
        }
        return lines.stream();
    }

    private static Stream<String> jmxAttributes() throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            ObjectName any = new ObjectName("org.jdapl:type=Adapter,entry=" + adapter.name() + ",*");
            return Stream.of(server.getMBeanInfo(
                                    server.queryNames(any, null).iterator().next())
                            .getAttributes())
                    .map(attribute -> "JMX: " + attribute.getName() + " is " + attribute.getType());
        }
    }

    private static Stream<String> flightFields(JavaClasses classes) {
        return classes.stream()
                .filter(type -> type.isAnnotatedWith(Name.class))
                .flatMap(event -> event.getFields().stream()
                        .map(field -> "Flight Recorder: "
                                + event.getAnnotationOfType(Name.class).value() + " has "
                                + field.getRawType().getName() + " " + field.getName()));
    }

    private static Stream<String> proxyOptions(JavaClasses classes) {
        return classes.get("org.jdapl.tools.proxy.ProxyOption").getEnumConstants().stream()
                .map(option -> "mpxyd.conf: " + option.name().toLowerCase(Locale.ROOT));
    }
}
