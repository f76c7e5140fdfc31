package org.jdapl.tests;

import static org.testng.Assert.assertEquals;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import org.jdapl.tools.Main;
import org.testng.annotations.Test;
import picocli.CommandLine.Model.CommandSpec;

/** What programs may rely on, against the record in {@code api-baseline.txt}, which only ever gains lines. */
public final class ApiBaselineTest {
    private static final Path BASELINE = Path.of("api-baseline.txt");
    private static final String RECORD = "jdapl.test.record";
    private static final Pattern ABSTRACT_METHOD = Pattern.compile("(\\S+): public abstract .*\\)( throws .*)?");

    @Test
    public void nothingIsBrokenAndAllIsRecorded() throws IOException, JMException {
        Set<String> recorded = new TreeSet<>(Files.readAllLines(BASELINE));
        Set<String> current = surface();
        assertEquals(String.join("\n", breaks(recorded, current)), "", "programs of an earlier release would break");
        if (Boolean.getBoolean(RECORD)) {
            Files.write(BASELINE, current);
        } else {
            current.removeAll(recorded);
            assertEquals(
                    String.join("\n", current),
                    "",
                    "these are new; if they are to stay for good, run this with -D" + RECORD);
        }
    }

    @Test
    public void removalsAndNewAbstractMethodsAreBreaks() {
        Set<String> before = Set.of("A: public abstract interface A", "A: public abstract void run()");
        String added = "A: public abstract void stop()";
        assertEquals(
                breaks(
                        before,
                        Set.of(
                                "A: public abstract interface A",
                                added,
                                "A: public default void rest()",
                                "B: public abstract void go()")),
                List.of("gone: A: public abstract void run()", "implementers lack: " + added));
    }

    private static List<String> breaks(Set<String> recorded, Set<String> current) {
        Stream<String> gone =
                recorded.stream().filter(line -> !current.contains(line)).map(line -> "gone: " + line);
        Stream<String> demanded = current.stream()
                .filter(line -> !recorded.contains(line))
                .map(ABSTRACT_METHOD::matcher)
                .filter(method ->
                        method.matches() && recorded.stream().anyMatch(old -> old.startsWith(method.group(1) + ": ")))
                .map(method -> "implementers lack: " + method.group());
        return Stream.concat(gone, demanded).toList();
    }

    private static Set<String> surface() throws IOException, JMException {
        Set<String> lines = new TreeSet<>();
        new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackages(
                                "org.jdapl.dat",
                                "org.jdapl.registry",
                                "org.jdapl.messaging",
                                "org.jdapl.channel",
                                "org.jdapl.nio")
                        .stream()
                        .<Class<?>>map(type -> type.reflect())
                        .filter(ApiBaselineTest::isVisible)
                        .forEach(type -> describe(type).forEach(line -> lines.add(type.getName() + ": " + line)));
        addCommand(Main.commandLine().getCommandSpec(), lines);
        SettingsTest.documented().keySet().forEach(name -> lines.add("setting: " + name));
        OperatorNames.all().forEach(lines::add);
        return lines;
    }

    private static boolean isVisible(Class<?> type) {
        return type == null || (isVisible(type.getModifiers()) && isVisible(type.getEnclosingClass()));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static Stream<String> describe(Class<?> type) {
        Stream<String> parents = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent -> parent != Object.class)
                .map(parent -> "is a " + parent.getTypeName());
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .map(member ->
                        describe(member).replace(type.getName() + ".", "").replace("synchronized ", ""));
        return Stream.of(Stream.of(Modifier.toString(type.getModifiers())), parents, members)
                .flatMap(each -> each);
    }

    private static String describe(Member member) {
        if (member instanceof Field field) {
            try {
                // The compiler copies a constant into the program.
                return field.toGenericString() + (field.getType().isPrimitive() ? " = " + field.get(null) : "");
            } catch (IllegalAccessException e) {
                throw new LinkageError(field.toString(), e);
            }
        }
        return member instanceof Constructor<?> constructor
                ? constructor.toGenericString()
                : ((Method) member).toGenericString();
    }

    private static void addCommand(CommandSpec command, Set<String> lines) {
        command.options().stream()
                .filter(option -> !option.hidden())
                .forEach(option -> Stream.of(option.names())
                        .forEach(
                                name -> lines.add(command.qualifiedName() + ": " + name + " takes " + option.arity())));
        command.subcommands().values().forEach(below -> addCommand(below.getCommandSpec(), lines));
    }
}
