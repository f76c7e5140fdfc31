package org.jdapl.tests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static org.testng.Assert.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Which module may use which. */
public final class ArchitectureTest {
    private static final String TOOLS_PACKAGES = "org.jdapl.tools..";
    private static final String VALUE_PARSERS = "org.jdapl.internal.value";
    private static final String MEMORY_HANDLES = "org.jdapl.internal.common.buffer.MemoryHandles";

    /** The JDK's methods that load a class by its name, or open its private members. */
    private static final Set<String> DEEP_REFLECTION =
            Set.of("forName", "loadClass", "findClass", "setAccessible", "trySetAccessible", "privateLookupIn");

    private JavaClasses product;

    /** A row of the module table. */
    public record Module(String folder, List<String> packages, List<Module> uses) {
        @Override
        public String toString() {
            return folder;
        }
    }

    @DataProvider
    public static Module[] modules() {
        Module api = new Module(
                "dat-api",
                List.of("org.jdapl.dat", "org.jdapl.dat.spi", VALUE_PARSERS, "org.jdapl.internal.jvm"),
                List.of());
        Module text = new Module("registry/text", List.of("org.jdapl.internal.text"), List.of(api));
        Module registry = new Module("registry", List.of("org.jdapl.registry"), List.of(api, text));
        Module common = new Module("provider-common", List.of("org.jdapl.internal.common.."), List.of(api));
        Module messaging = new Module("messaging", List.of("org.jdapl.messaging"), List.of(api, common));
        Module channel = new Module(
                "channel",
                List.of("org.jdapl.channel", "org.jdapl.internal.channel.."),
                List.of(api, registry, common));
        Module nio = new Module(
                "nio", List.of("org.jdapl.nio", "org.jdapl.internal.nio.."), List.of(api, registry, common, channel));
        Module channelApi = new Module("channel/api", List.of("org.jdapl.channel"), List.of());
        Module wire = new Module("provider-proxy/wire", List.of("org.jdapl.internal.proxy.wire"), List.of(api, common));
        Module client = new Module(
                "provider-proxy/client", List.of("org.jdapl.internal.proxy.client.."), List.of(api, common, wire));
        Module server = new Module(
                "provider-proxy/server", List.of("org.jdapl.internal.proxy.server.."), List.of(api, common, wire));
        Module locality = new Module("provider-common/cm", List.of("org.jdapl.internal.common.cm"), List.of());
        Module config = new Module("provider-common/config", List.of("org.jdapl.internal.common.config"), List.of());
        Module shared = new Module(
                "tools/shared", List.of("org.jdapl.tools.cli", "org.jdapl.tools.pair"), List.of(api, config));
        Module dtestCommon = tool("dtest.common", api, registry, shared);
        Module core = new Module("provider-common/core", List.of("org.jdapl.internal.common.core"), List.of());
        Module doctor = tool("doctor", api, registry, text, config, core, client, shared, dtestCommon);
        List<Module> commands = List.of(
                doctor,
                dtestCommon,
                new Module(
                        "tools/dtest", List.of("org.jdapl.tools.dtest"), List.of(api, registry, shared, dtestCommon)),
                tool("dtest.cm", api, registry, shared, dtestCommon),
                tool("dtest.srq", api, registry, shared, dtestCommon),
                tool("dtest.ext", api, registry, shared, dtestCommon),
                tool("dapltest", api, registry, text, shared, dtestCommon),
                tool("info", api, registry, shared, doctor),
                tool("msg", api, registry, messaging, shared),
                tool("perf", api, registry, channelApi, shared, config),
                tool("proxy", api, shared, doctor, text, wire, client, server, locality, config));
        Module main = new Module(
                "tools",
                List.of("org.jdapl.tools"),
                Stream.concat(Stream.of(api, shared, text, config), commands.stream())
                        .toList());
        Stream<Module> others = Stream.of(
                api,
                registry,
                messaging,
                channel,
                nio,
                common,
                new Module("provider-scif", List.of("org.jdapl.internal.scif.."), List.of(api, common)),
                new Module("provider-openib", List.of("org.jdapl.internal.openib.."), List.of(api, common)),
                new Module("provider-scm", List.of("org.jdapl.internal.scm"), List.of(api, common)),
                new Module("provider-mcm", List.of("org.jdapl.internal.mcm.."), List.of(api, common)),
                text,
                wire,
                client,
                server,
                shared,
                main);
        return Stream.concat(others, commands.stream()).toArray(Module[]::new);
    }

    @BeforeClass
    public void importProduct() {
        product = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("org.jdapl");
    }

    @Test
    public void everyPackageBelongsToAModule() {
        classes()
                .should()
                .resideInAnyPackage(packagesOf(Arrays.stream(modules())))
                .check(product);
    }

    @Test(dataProvider = "modules")
    public void moduleUsesOnlyWhatTheTableAllows(Module module) {
        String[] allowed = packagesOf(Stream.concat(Stream.of(module), module.uses().stream()));
        noClasses()
                .that()
                .resideInAnyPackage(packagesOf(Stream.of(module)))
                .should()
                .dependOnClassesThat(resideInAPackage("org.jdapl..").and(not(resideInAnyPackage(allowed))))
                .check(product);
    }

    @Test
    public void apiNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage("org.jdapl.dat..", VALUE_PARSERS)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("org.jdapl.dat..", VALUE_PARSERS, "java..", "org.jspecify..")
                .check(product);
    }

    /** In the self-contained jar, these packages can see no other class of jdapl. */
    @Test
    public void nioAtTheRootOfItsJarNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage("org.jdapl.nio", "org.jdapl.internal.nio.boot")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "org.jdapl.nio", "org.jdapl.internal.nio.boot", "java..", "javax.net", "org.jspecify..")
                .check(product);
    }

    @Test
    public void onlyTheBufferPackageUsesUnsafe() {
        noClasses()
                .that()
                .resideOutsideOfPackage("org.jdapl.internal.common.buffer")
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName("sun.misc.Unsafe")
                .check(product);
    }

    /** The code finds Unsafe by its name, which is no dependency that the rule above could see. */
    @Test
    public void onlyAFewClassesFindClassesByNameOrBreakIntoThem() {
        Set<String> callers = product.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> access.getTargetOwner().getPackageName().startsWith("java.lang")
                        && DEEP_REFLECTION.contains(access.getName()))
                .map(access -> outermost(access.getOriginOwner()))
                .collect(Collectors.toSet());
        assertEquals(
                callers,
                Set.of(
                        MEMORY_HANDLES,
                        "org.jdapl.internal.common.buffer.ArenaHandles",
                        "org.jdapl.internal.common.buffer.NativeSegment",
                        "org.jdapl.internal.openib.ffi.CriticalFunction",
                        "org.jdapl.internal.nio.boot.BundledLibraries",
                        "org.jdapl.internal.nio.boot.Engine",
                        "org.jdapl.internal.nio.socket.JdkProvider",
                        "org.jdapl.internal.jvm.ConfinedBuffers"));
    }

    @Test
    public void onlyRawMemoryUsesMemoryHandles() {
        Set<String> users = product.get(MEMORY_HANDLES).getDirectDependenciesToSelf().stream()
                .map(dependency -> outermost(dependency.getOriginClass()))
                .collect(Collectors.toSet());
        assertEquals(users, Set.of(MEMORY_HANDLES, "org.jdapl.internal.common.buffer.RawMemory"));
    }

    /** The exception prints a line that the user has asked for. */
    @Test
    public void librariesPrintNothing() {
        noClasses()
                .that()
                .resideOutsideOfPackage(TOOLS_PACKAGES)
                .and()
                .doNotHaveFullyQualifiedName("org.jdapl.internal.nio.move.ExitHook")
                .should(ACCESS_STANDARD_STREAMS)
                .check(product);
    }

    @Test
    public void librariesLeaveTheChoiceOfALoggerToTheApplication() {
        noClasses()
                .that()
                .resideOutsideOfPackage(TOOLS_PACKAGES)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.logging.log4j.core..")
                .check(product);
    }

    /** An application need not have Log4j's API, and a back end may block, so every line takes one way. */
    @Test
    public void librariesLogOnlyThroughTheQueue() {
        noClasses()
                .that()
                .resideOutsideOfPackages(TOOLS_PACKAGES, "org.jdapl.internal.jvm")
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.logging..", "java.util.logging..")
                        .or(JavaClass.Predicates.type(System.Logger.class)))
                .check(product);
    }

    @Test
    public void conformanceSuiteUsesOnlyThePublicApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.jdapl.internal..", TOOLS_PACKAGES)
                .check(new ClassFileImporter()
                        .importPackages("org.jdapl.tests.conformance", "org.jdapl.tests.support"));
    }

    @Test
    public void librariesIgnoreTheWallClock() {
        noClasses()
                .that()
                .resideOutsideOfPackage(TOOLS_PACKAGES)
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, Instant.class, Date.class)
                .check(product);
    }

    private static String outermost(JavaClass type) {
        return type.getEnclosingClass().map(ArchitectureTest::outermost).orElse(type.getName());
    }

    private static Module tool(String name, Module... uses) {
        return new Module("tools/" + name, List.of("org.jdapl.tools." + name + ".."), List.of(uses));
    }

    private static String[] packagesOf(Stream<Module> modules) {
        return modules.flatMap(module -> module.packages().stream()).toArray(String[]::new);
    }
}
