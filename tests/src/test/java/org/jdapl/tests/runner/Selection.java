package org.jdapl.tests.runner;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/**
 * Some tests, and the entries to run them on. The text is {@code [KINDS:]TESTS}. The tests are a suite
 * ({@code conformance}), a {@linkplain Groups group} of a suite ({@code conformance.cm}), a class ({@code ConnectTest})
 * or a method ({@code ConnectTest.acceptConnectsBothEnds}). The {@linkplain Entries#kindOf kinds} have commas between
 * them, as in {@code scm,mcm-mss:faults}.
 *
 * @param kinds empty for all entries
 * @param part the group or the method, or empty for all
 */
record Selection(String text, Set<String> kinds, String whole, String part) {
    private static final String ROOT = "org.jdapl.tests.";
    private static final List<String> SUITES = List.of("conformance", "faults", "interop", "nio");

    /** The packages that may hold a class, by the last word of its name. Surefire passes over these endings. */
    private static final Map<String, List<String>> PACKAGES =
            Map.of("Faults", List.of("faults"), "Interop", List.of("interop"), "Checks", List.of("guest", "nio"));

    /** Throws IllegalArgumentException, with the cause, for a text that names something that does not exist. */
    static Selection parse(String text, Supplier<List<String>> knownKinds) {
        int colon = text.indexOf(':');
        List<String> kinds =
                colon < 0 ? List.of() : List.of(text.substring(0, colon).split(",", -1));
        String[] names = text.substring(colon + 1).split("\\.", 2);
        Selection selection = new Selection(text, Set.copyOf(kinds), names[0], names.length == 1 ? "" : names[1]);
        if (!kinds.isEmpty() && (names[0].equals("interop") || names[0].endsWith("Interop"))) {
            throw new IllegalArgumentException(text + ": the interop tests choose their own entries");
        }
        for (String kind : kinds) {
            selection.requireAmong("the kinds of entry", knownKinds.get(), kind);
        }
        List<String> parts = selection.isSuite() ? Groups.OF_SUITES : selection.methods();
        if (names.length > 1) {
            selection.requireAmong(selection.isSuite() ? "the groups" : "its methods", parts, selection.part);
        }
        return selection;
    }

    XmlSuite toXml() {
        XmlSuite suite = new XmlSuite();
        suite.setName(text);
        suite.setVerbose(0);
        XmlTest test = new XmlTest(suite);
        test.setName(text);
        List<String> parts = part.isEmpty() ? List.of() : List.of(part);
        if (isSuite()) {
            for (Class<?> type : classesOfSuite()) {
                test.getXmlClasses()
                        .add(new XmlClass(type.getName(), test.getXmlClasses().size(), true));
            }
            parts.forEach(test::addIncludedGroup);
        } else {
            XmlClass type = new XmlClass(testClass());
            type.setIncludedMethods(parts.stream().map(XmlInclude::new).toList());
            test.getXmlClasses().add(type);
        }
        return suite;
    }

    private boolean isSuite() {
        return SUITES.contains(whole);
    }

    /**
     * The classes are sorted, since the order of a directory differs between machines. Classes with no case in the
     * group are left out here, since TestNG is slow to do that under emulation.
     */
    private List<Class<?>> classesOfSuite() {
        return classNames(whole)
                .filter(name -> !whole.equals("nio") || name.endsWith("Checks"))
                .<Class<?>>map(Selection::load)
                .filter(this::hasCases)
                .sorted(Comparator.comparing(Class::getSimpleName))
                .toList();
    }

    /** Returns the full names of the classes in a package of tests and in its subpackages. */
    private static Stream<String> classNames(String suite) {
        return new XmlPackage(ROOT + suite + ".*").getXmlClasses().stream().map(XmlClass::getName);
    }

    private boolean hasCases(Class<?> type) {
        return Stream.<AnnotatedElement>concat(Stream.of(type), Stream.of(type.getMethods()))
                .map(element -> element.getAnnotation(Test.class))
                .anyMatch(test -> test != null
                        && (part.isEmpty() || List.of(test.groups()).contains(part)));
    }

    private List<String> methods() {
        return Stream.of(testClass().getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()))
                .map(Method::getName)
                .sorted()
                .toList();
    }

    private Class<?> testClass() {
        return PACKAGES.getOrDefault(whole.replaceAll(".*(?=[A-Z])", ""), List.of("conformance")).stream()
                .flatMap(Selection::classNames)
                .filter(name -> name.endsWith("." + whole))
                .findFirst()
                .<Class<?>>map(Selection::load)
                .orElseThrow(() -> new IllegalArgumentException(text + ": '" + whole + "' is neither one of the suites "
                        + SUITES + " nor a class of one. Maven runs the other tests, with -Dtest=."));
    }

    private static Class<?> load(String name) {
        try {
            return Class.forName(name, false, Selection.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(name + " is on the class path, but cannot be loaded", e);
        }
    }

    private void requireAmong(String what, List<String> known, String name) {
        if (!known.contains(name)) {
            throw new IllegalArgumentException(text + ": '" + name + "' is not among " + what + ", which are " + known);
        }
    }
}
