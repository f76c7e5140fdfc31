package org.jdapl.tests;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.testng.Assert.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The rules that keep each package small enough to read by itself. {@code docs/contributing/architecture.md} lists the layers. */
public final class PackageStructureTest {
    private static final int MAX_CLASSES = 20;
    private static final String PACKAGE_INFO = "package-info";

    private JavaClasses product;

    /** Returns each module's base package with its subpackages, lowest first. An empty name is the base package. */
    @DataProvider
    public static Object[][] layers() {
        return new Object[][] {
            {
                "org.jdapl.internal.common",
                "os,buffer,config,concurrent,io,device.address,device.work,device,cm,cm.wire,"
                        + "core.base,core.event,core.memory,core.queue,core.endpoint,core"
            },
            {"org.jdapl.internal.scif", "shm,control,memory,queue,"},
            {"org.jdapl.internal.openib", "ffi,card,port,queue,,cma"},
            {"org.jdapl.internal.channel", "wait,ring,endpoint,rdma,connection"},
            {"org.jdapl.internal.nio", "boot,stream,move,select,socket"},
            {"org.jdapl.internal.mcm", "wire,"},
            {
                "org.jdapl.tools",
                "cli,pair,dtest.common,dtest,dtest.cm,dtest.srq,dtest.ext,"
                        + "dapltest.wire,dapltest.run,dapltest.server,dapltest,perf.workload,perf,doctor,info,msg,proxy,"
            },
            {
                "org.jdapl.internal.proxy",
                "wire,client.rpc,client.memory,client.queue,client,server.quota,server.dispatch,server.resource,server"
            },
        };
    }

    @BeforeClass
    public void importProduct() {
        product = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("org.jdapl");
    }

    /** The pattern makes each package a slice of its own, so a package and its subpackage can form a cycle too. */
    @Test
    public void packagesFormNoCycle() {
        slices().matching("org.jdapl.(**)").should().beFreeOfCycles().check(product);
    }

    @Test(dataProvider = "layers")
    public void packageUsesOnlyThoseBelowIt(String base, String names) {
        List<String> order = Stream.of(names.split(",", -1))
                .map(name -> name.isEmpty() ? base : base + "." + name)
                .toList();
        List<JavaClass> module = product.stream()
                .filter(type -> type.getName().startsWith(base + "."))
                .toList();
        assertEquals(module.stream().map(JavaClass::getPackageName).collect(toSet()), Set.copyOf(order));
        assertNone(module.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> order.indexOf(use.getTargetClass().getPackageName())
                        > order.indexOf(use.getOriginClass().getPackageName()))
                .map(use -> use.getDescription()));
    }

    /** The released packages are exempt, since their classes cannot move. */
    @Test
    public void internalPackagesAreSmall() {
        assertNone(
                topLevelClasses()
                        .filter(PackageStructureTest::isInternal)
                        .collect(groupingBy(JavaClass::getPackageName))
                        .entrySet()
                        .stream()
                        .filter(each -> each.getValue().size() > MAX_CLASSES)
                        .map(each -> each.getKey() + " has " + each.getValue().size() + " classes"));
    }

    @Test
    public void everyPackageDescribesItself() {
        assertNone(topLevelClasses()
                .map(JavaClass::getPackageName)
                .distinct()
                .filter(name -> !product.contain(name + "." + PACKAGE_INFO)));
    }

    @Test
    public void noTwoClassesShareAName() {
        assertNone(topLevelClasses().collect(groupingBy(JavaClass::getSimpleName)).values().stream()
                .filter(namesakes -> namesakes.size() > 1)
                .map(List::toString));
    }

    @Test
    public void noPackageReachesIntoTheFieldsOfAnother() {
        assertNone(product.stream()
                .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                .filter(access -> isInternal(access.getTargetOwner())
                        && !access.getTargetOwner()
                                .getPackageName()
                                .equals(access.getOriginOwner().getPackageName())
                        && access.getTarget().resolveMember().stream()
                                .anyMatch(field -> !field.getModifiers().contains(JavaModifier.STATIC)))
                .map(access -> access.getDescription()));
    }

    private Stream<JavaClass> topLevelClasses() {
        return product.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals(PACKAGE_INFO));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getName().startsWith("org.jdapl.internal.")
                || type.getName().startsWith("org.jdapl.tools.");
    }

    private static void assertNone(Stream<String> violations) {
        assertEquals(String.join("\n", violations.sorted().toList()), "");
    }
}
